"""Embedding models and the tokenizer."""
