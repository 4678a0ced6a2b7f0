"""Commands that find and mend errors."""
