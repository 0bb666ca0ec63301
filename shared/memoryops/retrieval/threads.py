"""Finds the memories that come just before and after others in their threads."""

from collections.abc import Collection
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.platform.session import Prepared, id_array
from memoryops.search.visibility import MEMORIES_BY_IDS, Visibility


def adjacent_pairs(tx: Transaction, ids: Collection[UUID], visibility: Visibility) -> list[tuple[UUID, UUID]]:
    """Pairs that follow one another among the visible memories, with one of these in each."""
    if not ids:
        return []

    def neighbour(comparison: str, direction: str) -> str:
        return f"""(SELECT m.id FROM memories m
                    WHERE m.thread = seed.thread AND {visibility.where}
                      AND (m.occurred_at, m.id) {comparison} (seed.occurred_at, seed.id)
                    ORDER BY m.occurred_at {direction}, m.id {direction} LIMIT 1)"""

    rows = tx.tuples(
        Prepared(
            f"""SELECT {neighbour("<", "DESC")}, id, {neighbour(">", "ASC")}
                FROM (SELECT m.* FROM {MEMORIES_BY_IDS} WHERE workspace_id = %(workspace_id)s) seed"""
        ),
        ids=id_array(ids),
        **visibility.values,
    )
    return [pair for row in rows for pair in (row[:2], row[1:]) if all(pair)]
