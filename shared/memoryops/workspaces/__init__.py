"""Tenants: their keys, config and counts."""
