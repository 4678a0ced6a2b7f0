"""The review file, and applying its answers."""
