"""The models and searches that doubt an arc."""
