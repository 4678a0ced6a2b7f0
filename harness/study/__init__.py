"""A study's settings and data."""
