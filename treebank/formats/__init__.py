"""The readers and the writer, one file to a format."""
