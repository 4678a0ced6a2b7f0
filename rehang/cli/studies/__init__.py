"""Commands that run a study."""
