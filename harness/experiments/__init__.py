"""The experiments: which systems each trains, and what it compares."""
