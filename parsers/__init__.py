"""The built-in parsers, the tagger, and adapters for outside parsers."""
