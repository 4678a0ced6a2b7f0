"""Reversible tree transforms around a dependency parser, scored per construction."""
