"""Takes erased words and names out of the memories that stay: a comment quotes its issue's title."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple
from uuid import UUID

from psycopg.types.json import Json

from memoryops.core.config import WorkspaceConfig
from memoryops.core.policy import HELD
from memoryops.core.redaction import redact
from memoryops.core.transaction import Transaction
from memoryops.erasure import records, residue
from memoryops.ingest import shaping, sieve
from memoryops.ingest.effects import ERASED, Activity
from memoryops.ingest.reading import Reading
from memoryops.memories import store
from memoryops.memories.models import Memory
from memoryops.search import vectors
from memoryops.search.visibility import memory_by_id

# Shorter words may be in a text without being a quote.
_SHORTEST_QUOTE = 12

Swap = tuple[str, str]


class Change(NamedTuple):
    reading: Reading
    before: sieve.Json
    after: sieve.Json

    @property
    def activities(self) -> list[tuple[Activity, Activity]]:
        return list(zip(*map(self.reading.activities, (self.before, self.after)), strict=False))

    @property
    def quotes(self) -> list[Swap]:
        before, after = (
            {
                words
                for record in sieve.records_in(each)
                for words in sieve.prose_of(record.fields).values()
                if isinstance(words, str)
            }
            for each in (self.before, self.after)
        )
        return [(words, ERASED) for words in before - after if len(words) >= _SHORTEST_QUOTE]


def remove(tx: Transaction, changes: Mapping[UUID, Change]) -> int:
    """Returns how many memories changed. None gets a new version, since the old one must not stay."""
    telling = tx.column(
        """SELECT DISTINCT id FROM memories, unnest(source_events) cited
           WHERE workspace_id = %(workspace_id)s AND kind IN ('event', 'merge') AND cited = ANY(%(ids)s)""",
        ids=list(changes),
    )
    changed = []
    for memory in store.lock_and_load(tx, telling, store.ANY_STATE):
        its = [changes[event] for event in memory.source_events if event in changes]
        pairs = [(change, *pair) for change in its for pair in change.activities]
        swaps = [swap for pair in pairs for swap in _swaps(*pair)]
        quoted = [swap for change in its for swap in change.quotes]
        if _reword(
            tx,
            memory,
            swaps + quoted * (memory.kind == "merge"),
            _details(memory, [pair[1:] for pair in pairs]),
        ):
            changed.append(memory.id)
            changed += [each.id for each in _derived(tx, memory.id) if _reword(tx, each, swaps + quoted, {})]
    citing = "UPDATE claims SET excerpt = NULL WHERE workspace_id = %(workspace_id)s AND excerpt IS NOT NULL"
    facts = tx.column(f"{citing} AND evidence && %(ids)s::uuid[] RETURNING fact_id", ids=changed)
    records.drop_excerpts(tx, set(filter(None, facts)))
    residue.blank_replies(tx, {*changed, *filter(None, facts)})
    return len(set(changed))


def _swaps(change: Change, old: Activity, new: Activity) -> Iterator[Swap]:
    whole = [shaping.new_memory(WorkspaceConfig(), change.reading.event, each).content for each in (old, new)]
    yield whole[0], whole[1]
    # For a memory that has been edited since.
    yield whole[0].partition("\n")[0], whole[1].partition("\n")[0]
    yield redact(old.text), redact(new.text)


def _details(memory: Memory, pairs: Sequence[tuple[Activity, Activity]]) -> dict[str, Any]:
    gone = [each for old, new in pairs for each in old.entities if each not in new.entities]
    actors = {shaping.line(old.actor) for old, new in pairs if new.actor == ERASED}
    metadata = {name: value for old, new in pairs for name, value in new.metadata.items() if value == ERASED}
    return {
        "entities": [
            each for each in memory.stated_entities if each not in gone and each.value not in actors
        ],
        "actor": None if memory.actor in actors else memory.actor,
        "metadata": memory.metadata | {name: ERASED for name in metadata if name in memory.metadata},
    }


def _derived(tx: Transaction, memory_id: UUID) -> list[Memory]:
    ids = tx.column(
        f"""SELECT m.id FROM links l, {memory_by_id("l.source_id")}
            WHERE target_id = %(id)s AND relation = 'derived_from' AND m.kind <> 'fact' AND NOT {HELD}""",
        id=memory_id,
    )
    records.drop_excerpts(tx, ids)
    return store.lock_and_load(tx, ids, store.ANY_STATE)


def _reword(tx: Transaction, memory: Memory, swaps: Sequence[Swap], details: dict[str, Any]) -> bool:
    def swapped(text: str) -> str:
        return reduce(lambda text, swap: text.replace(*swap) if swap[0] else text, swaps, text)

    versions = tx.tuples(
        "SELECT version, content FROM memory_versions WHERE memory_id = %(id)s", id=memory.id
    )
    quoting = [(version, swapped(content)) for version, content in versions if swapped(content) != content]
    now = {
        "content": memory.content,
        "entities": memory.stated_entities,
        "actor": memory.actor,
        "metadata": memory.metadata,
    }
    wanted: dict[str, Any] = now | details | {"content": swapped(memory.content)}
    if wanted == now and not quoting:
        return False
    for version, content in quoting:
        tx.execute(
            """UPDATE memory_versions SET content = %(content)s
               WHERE memory_id = %(id)s AND version = %(version)s""",
            id=memory.id,
            version=version,
            content=content,
        )
    tx.execute("UPDATE assets SET metadata = '{}' WHERE memory_id = %(id)s", id=memory.id)
    wanted |= store.derived_from_text(tx, wanted["content"], wanted["entities"], memory.scope.repo)
    wanted |= {
        "metadata": Json(wanted["metadata"]),
        "summary": None,
        "summary_by": None,
        "embedding_id": None,
    }
    reworded = store.update(tx, memory.id, **wanted)
    store.index_again(tx, [reworded])
    vectors.remove(tx, [memory.id])
    store.request_embedding(tx, {memory.id: reworded.token_count}, "bulk")
    return True
