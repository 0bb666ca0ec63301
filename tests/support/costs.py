"""Texts to fill a store with, and a count of the rows that are read from it."""

import random

WORDS = """alarm backup billing browser cache cluster cookie customer deploy disk email export gateway invoice
kitten laptop lunch metric network outage password printer queue refund release search ticket""".split()  # noqa: SIM905


def sentences(count, seed=0):
    chance = random.Random(seed)
    return [" ".join(chance.sample(WORDS, 4)) for _ in range(count)]


def reads(system, team):
    """The scans and rows read so far, by index."""
    with system.transaction(team) as tx:
        tx.execute("SELECT pg_stat_force_next_flush()")
    with system.transaction(team) as tx:
        return {row["indexrelname"]: row for row in tx.rows("SELECT * FROM pg_stat_user_indexes")}
