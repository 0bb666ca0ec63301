"""The `memoryops` command."""
