"""Versioned Markdown documents, whose sections are memories."""
