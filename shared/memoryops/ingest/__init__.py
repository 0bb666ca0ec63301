"""Webhooks in, raw events and memories out."""
