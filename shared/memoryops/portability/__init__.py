"""A workspace as JSONL: out, and in again."""
