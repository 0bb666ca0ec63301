"""Hard erasure of memories, of a user, or of a person at the sources."""
