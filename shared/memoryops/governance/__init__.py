"""Proving what happened, deciding what may happen, and erasing."""
