"""Ranking, packing and explaining."""
