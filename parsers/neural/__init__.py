"""A graph-based parser on the stored vectors of a frozen pretrained encoder."""
