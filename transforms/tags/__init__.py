"""Tag sources: what a parser gets to see of the morphology."""
