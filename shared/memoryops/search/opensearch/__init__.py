"""The OpenSearch index: one per workspace, behind an alias, and always rebuildable from PostgreSQL."""
