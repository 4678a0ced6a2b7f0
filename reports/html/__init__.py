"""Pages for a browser or a notebook."""
