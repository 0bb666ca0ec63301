"""Finds the memories that come just before and after others in their threads."""

from collections.abc import Collection
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.platform.session import Prepared, id_array
from memoryops.search.visibility import Visibility, memory_by_id


def neighbours_of_seeds(visibility: Visibility) -> str:
    """A query of `earlier`, `seed` and `later` for each of %(seeds)s. It passes over what is not visible."""

    def neighbour(comparison: str, direction: str) -> str:
        return f"""(SELECT m.id FROM memories m
                    WHERE m.thread = seed.thread AND m.kind <> 'fact' AND {visibility.where}
                      AND (m.occurred_at, m.id) {comparison} (seed.occurred_at, seed.id)
                    ORDER BY m.occurred_at {direction}, m.id {direction} LIMIT 1)"""

    return f"""SELECT {neighbour("<", "DESC")} AS earlier, id AS seed, {neighbour(">", "ASC")} AS later
               FROM (SELECT m.* FROM unnest(%(seeds)s::uuid[]) wanted, {memory_by_id("wanted")}
                     WHERE workspace_id = %(workspace_id)s AND kind <> 'fact') seed"""


# The facts of those seeds' threads that have one of %(predicates)s.
FACTS_OF_SEEDS = f"""SELECT f.id FROM unnest(%(seeds)s::uuid[]) wanted, {memory_by_id("wanted")}, LATERAL (
                         SELECT id, metadata FROM memories
                         WHERE thread = m.thread AND workspace_id = m.workspace_id
                           AND kind = 'fact' OFFSET 0) f
                     WHERE f.metadata ->> 'predicate' = ANY(%(predicates)s::text[])"""


def previous_memories(tx: Transaction, ids: Collection[UUID], visibility: Visibility) -> dict[UUID, UUID]:
    rows = tx.tuples(Prepared(neighbours_of_seeds(visibility)), seeds=id_array(ids), **visibility.values)
    return {seed: earlier for earlier, seed, _ in rows if earlier}
