"""The way back from a parser's trees."""
