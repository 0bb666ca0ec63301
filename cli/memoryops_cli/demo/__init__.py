"""A tour of the main path on invented data."""
