"""Tenants: their keys, config, integrations and counts."""
