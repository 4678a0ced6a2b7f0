"""Finding and correcting annotation errors."""
