"""Whom an erasure is about: a user of the agents, an actor at the sources, or both."""

import re
from dataclasses import dataclass
from typing import Self
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.memories import erased
from memoryops.search.visibility import entity_key, memory_by_id

_HANDLE = re.compile(r"^(?:github|git|slack|jira|linear):")
_PEOPLE_NAMED = f"""SELECT m.id, n.key FROM entity_names n, {memory_by_id("n.entity_id")}
    WHERE n.workspace_id = %(workspace_id)s AND n.key = ANY(%(keys)s)
      AND m.metadata ->> 'entity_type' = 'person'"""


@dataclass(frozen=True)
class Person:
    user_id: str | None
    names: frozenset[str] = frozenset()
    """The actor's names, addresses and account ids, as keys."""
    entities: frozenset[UUID] = frozenset()

    @classmethod
    def find(cls, tx: Transaction, user_id: str | None, actor: str | None) -> Self:
        if actor is None:
            return cls(user_id)
        given = _with_listings(tx, {entity_key(actor)})
        entities = _family(tx, tx.column(_PEOPLE_NAMED, keys=list(given)))
        aliases = set(tx.column("SELECT key FROM entity_names WHERE entity_id = ANY(%(ids)s)", ids=entities))
        # An alias that somebody else has too would erase them as well.
        shared = {key for other, key in tx.tuples(_PEOPLE_NAMED, keys=list(aliases)) if other not in entities}
        names = given | {_HANDLE.sub("", alias) for alias in aliases}
        return cls(user_id, frozenset(_with_listings(tx, names - shared) - shared), frozenset(entities))

    def memories(self, tx: Transaction) -> list[UUID]:
        """What they wrote or did, and the facts about them. Their entities come last."""
        rows = tx.tuples(
            """SELECT id, user_id = %(user_id)s, actor FROM memories WHERE workspace_id = %(workspace_id)s
                 AND (user_id = %(user_id)s OR actor IS NOT NULL AND entity_keys && %(names)s::text[])""",
            user_id=self.user_id,
            names=list(self.names),
        )
        own = [each for each, is_theirs, actor in rows if is_theirs or entity_key(actor) in self.names]
        facts = tx.column(
            """SELECT memory_id FROM facts WHERE workspace_id = %(workspace_id)s
                 AND (subject_key = ANY(%(names)s) OR object_key = ANY(%(names)s))""",
            names=list(self.names),
        )
        return [*sorted({*own, *facts} - self.entities), *self.entities]

    def forget(self, tx: Transaction) -> None:
        """Where they are named outside any memory."""
        erased.add(
            tx, [*map(erased.of_person, self.names), *map(erased.of_user, filter(None, [self.user_id]))]
        )
        tx.execute(
            """UPDATE api_keys SET name = 'erased', user_id = NULL, revoked_at = coalesce(revoked_at, %(now)s)
               WHERE workspace_id = %(workspace_id)s AND user_id = %(user_id)s""",
            user_id=self.user_id,
        )
        if not self.names:
            return
        for table, name in (
            ("directory", "split_part(id, ':', 2)"),
            ("reactions", "split_part(mark, ' ', 1)"),
        ):
            tx.execute(
                f"""DELETE FROM {table}
                    WHERE workspace_id = %(workspace_id)s AND lower({name}) = ANY(%(names)s)""",
                names=list(self.names),
            )
        removals = "FROM claims WHERE workspace_id = %(workspace_id)s AND fact_id IS NULL"
        named = [
            each
            for each in tx.column(f"SELECT DISTINCT object {removals}")
            if entity_key(each or "") in self.names
        ]
        tx.execute(f"DELETE {removals} AND object = ANY(%(named)s)", named=named)


def _with_listings(tx: Transaction, names: set[str]) -> set[str]:
    """Slack's events give an id, and its memories the name that goes with it."""
    listed = tx.tuples(
        "SELECT split_part(id, ':', 2), name FROM directory WHERE workspace_id = %(workspace_id)s"
    )
    listings = ({entity_key(each) for each in pair} for pair in listed)
    return names.union(*(listing for listing in listings if listing & names))


def _family(tx: Transaction, ids: list[UUID]) -> list[UUID]:
    """With all that they were merged into, or that were merged into them."""
    return tx.column(
        """WITH RECURSIVE family AS (
               SELECT id, superseded_by FROM memories WHERE id = ANY(%(ids)s)
               UNION SELECT m.id, m.superseded_by FROM family f, LATERAL (
                   SELECT * FROM memories WHERE id = f.superseded_by OR superseded_by = f.id OFFSET 0) m)
           SELECT id FROM family""",
        ids=ids,
    )
