"""Learning from a reviewer's answers which words are wrong, and how they are mended."""
