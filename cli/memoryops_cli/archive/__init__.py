"""The portable archive: a workspace as files that need no server."""
