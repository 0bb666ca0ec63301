"""The record of every operation."""
