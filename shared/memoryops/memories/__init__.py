"""Storing, reading and editing memories."""
