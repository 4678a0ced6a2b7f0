"""Tree patterns: Grew's request syntax, and the matcher behind rules, constructions and search."""
