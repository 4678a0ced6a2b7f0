"""From the doubts to one ordered list with reasons."""
