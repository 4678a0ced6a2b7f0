"""What a scheme is made of, and in `builtin/` the schemes themselves."""
