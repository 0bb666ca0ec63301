"""The slow path: the jobs outbox, the runner and dead letters."""
