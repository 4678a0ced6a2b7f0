"""How far annotators agree, where they differ, and the review file that settles it."""
