"""Outside programs as parsers."""
