"""Reversible tree transforms and tag sources."""
