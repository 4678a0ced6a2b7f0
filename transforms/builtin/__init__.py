"""The linguistic transforms."""
