"""Embedding models and LLMs that run outside this process."""
