"""Links between memories, through the tickets, pull requests, threads and commits that they name.

Nothing links two memories directly, so it does not matter which of them was stored first.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.domain.visibility import CURRENT, Visibility, memory_by_id
from memoryops.platform.queries import Insert, Query
from memoryops.platform.session import Result, id_array, ours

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


_ADD = Insert("mentions", ["memory_id", "namespace", "key", "is_subject"])
_REMOVE = Query(
    "remove_mentions", f"DELETE FROM mentions WHERE memory_id = ANY(%(ids)s::uuid[]) AND {ours('mentions')}"
)
# The visible memories that are part of these keys or mention them, and the keys that lead on from each.
# A bare #12 leads nowhere, since it could be of any repository.
_HOLDERS = Query(
    "holders_of_keys",
    f"""SELECT found.id, is_member, ARRAY(
                   SELECT key FROM mentions WHERE memory_id = found.id AND is_subject <> is_member
                     AND left(key, 1) <> '#' AND {_MOST_KEYS_OF_A_LINK} >= (
                         SELECT count(*) FROM mentions WHERE memory_id = found.id AND NOT is_subject))
                           AS onward
        FROM unnest((%(keys)s::text[])[:{_KEYS_FOLLOWED}]) asked,
             unnest(ARRAY[true, false]) is_member, LATERAL (
            SELECT m.id FROM (
                SELECT memory_id FROM mentions
                WHERE key = asked AND workspace_id = %(workspace_id)s AND namespace = %(namespace)s
                  AND is_subject = is_member ORDER BY memory_id OFFSET 0) holding,
                {memory_by_id("holding.memory_id")}
            WHERE {CURRENT} LIMIT {_PER_KEY}) found""",
)


def _onward(holders: str, followed: str) -> str:
    return f"""SELECT ARRAY(SELECT key FROM {holders}, unnest(onward) WITH ORDINALITY next (key, place)
                            WHERE key <> ALL({followed})
                            GROUP BY key ORDER BY min(ARRAY[ordinality, place])) AS keys"""


# From a ticket: what its own comments point to, and whatever points to it. Then the rest of each thread
# that pointed to one of those.
_LINKED = Query(
    "linked_memories",
    f"""WITH direct AS (SELECT * FROM {_HOLDERS.call()} WITH ORDINALITY),
        second AS MATERIALIZED ({_onward("direct", "%(keys)s")}),
        near AS (SELECT h.* FROM second, {_HOLDERS.call(keys="second.keys")} WITH ORDINALITY h),
        third AS ({_onward("second, (SELECT * FROM near WHERE NOT is_member) h", "%(keys)s || second.keys")})
        SELECT id, min(links_away) AS links_away FROM (
            SELECT id, 0 FROM direct UNION ALL SELECT id, 1 FROM near
            UNION ALL SELECT id, 2 FROM third, {_HOLDERS.call(keys="third.keys")} WHERE is_member
        ) reached (id, links_away) GROUP BY id""",
)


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
    tx.insert(_ADD, *rows)


def remove(tx: Transaction, ids: Collection[UUID]) -> None:
    tx.send(_REMOVE, ids=id_array(ids))


def linked(tx: Transaction, keys: Sequence[str], visibility: Visibility) -> Result:
    """Asks for the memories up to two links away from these keys. No link leads through a hidden memory."""
    return tx.send(_LINKED, keys=list(dict.fromkeys(keys)), **visibility.values)
