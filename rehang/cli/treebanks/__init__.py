"""Commands on treebanks."""
