"""Links between memories, through the tickets, pull requests, threads and commits that they name.

Nothing links two memories directly, so it does not matter which of them was stored first.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.platform.session import IDS, Prepared, ours
from memoryops.search.visibility import Visibility, memory_by_id

# Of each key, this many members and this many that mention it. The earliest say most about a thing.
_PER_KEY = 12
_KEYS_FOLLOWED = 10
# A memory that names more, such as a list of releases, says little about any of them.
_MOST_KEYS_OF_A_LINK = 8


@dataclass(frozen=True)
class Mentions:
    memory_id: UUID
    namespace: str
    subjects: Collection[str]
    """What the memory is a part of."""
    others: Collection[str]


@dataclass(frozen=True)
class _Holder:
    id: UUID
    is_member: bool
    subjects: list[str]
    others: list[str]


def add(tx: Transaction, memories: Sequence[Mentions]) -> None:
    rows = (
        {
            "memory_id": each.memory_id,
            "namespace": each.namespace,
            "key": key,
            "is_subject": key in each.subjects,
        }
        for each in memories
        for key in {*each.subjects, *each.others}
    )
    tx.insert("mentions", *({"workspace_id": tx.workspace_id} | row for row in rows))


def remove(tx: Transaction, ids: Collection[UUID]) -> None:
    tx.execute(
        Prepared(f"DELETE FROM mentions WHERE memory_id = ANY({IDS}) AND {ours('mentions')}"),
        ids=list(ids),
    )


def linked(tx: Transaction, keys: Sequence[str], visibility: Visibility) -> dict[UUID, int]:
    """How many links away from these keys each memory is, up to two. None leads through a hidden one."""
    direct = _holders(tx, keys, visibility)
    # From a ticket: what its own comments point to, and whatever points to it.
    onward = [
        key for each in direct for key in _onward(each, each.others if each.is_member else each.subjects)
    ]
    near = _holders(tx, [key for key in onward if key not in keys], visibility)
    # The rest of each thread that pointed to one of those.
    threads = [key for each in near if not each.is_member for key in _onward(each, each.subjects)]
    far = _holders(tx, [key for key in threads if key not in (*keys, *onward)], visibility)
    distances = {each.id: 2 for each in far if each.is_member} | {each.id: 1 for each in near}
    return distances | {each.id: 0 for each in direct}


def _onward(holder: _Holder, keys: list[str]) -> list[str]:
    # A bare #12 could be of any repository.
    return [key for key in keys if key[0] != "#" and len(holder.others) <= _MOST_KEYS_OF_A_LINK]


def _holders(tx: Transaction, keys: Sequence[str], visibility: Visibility) -> list[_Holder]:
    if not keys:
        return []
    rows = tx.tuples(
        Prepared(
            f"""SELECT id, member,
                       ARRAY(SELECT key FROM mentions WHERE memory_id = found.id AND is_subject),
                       ARRAY(SELECT key FROM mentions WHERE memory_id = found.id AND NOT is_subject)
                FROM unnest(%(keys)s::text[]) asked, unnest(ARRAY[true, false]) member, LATERAL (
                    SELECT m.id FROM (
                        SELECT memory_id FROM mentions
                        WHERE key = asked AND workspace_id = %(workspace_id)s AND namespace = %(namespace)s
                          AND is_subject = member ORDER BY memory_id OFFSET 0) holding,
                        {memory_by_id("holding.memory_id")}
                    WHERE {visibility.where} LIMIT {_PER_KEY}) found"""
        ),
        keys=list(dict.fromkeys(keys))[:_KEYS_FOLLOWED],
        **visibility.values,
    )
    return [_Holder(*row) for row in rows]
