"""Applying and undoing transforms: stages, marks and checks."""
