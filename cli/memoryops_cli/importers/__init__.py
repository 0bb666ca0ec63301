"""`memoryops import`: reads a source's history, and sends it to `/v1/backfill`."""
