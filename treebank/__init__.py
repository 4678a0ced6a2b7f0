"""Sentences and treebanks, file formats and annotation schemes."""
