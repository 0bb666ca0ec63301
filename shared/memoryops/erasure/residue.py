"""What operations leave behind them: traces, the ledger's details, stored replies and dead letters."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from uuid import UUID

from pydantic_core import to_json

from memoryops.core import idempotency
from memoryops.core.transaction import Transaction
from memoryops.erasure.person import Person
from memoryops.erasure.receipts import Obstacle
from memoryops.ledger import entries, keys
from memoryops.memories.models import Memory
from memoryops.platform import telemetry
from memoryops.search.analyser import analyse

MOST_ENTRIES = 10_000
# Queries and clients' reports are free text, and are read for erased words: each kind for this long.
READING_MS = 5000
READ_AT_ONCE = 5000

_QUERIES = """SELECT query_id, trace::json ->> 'query', expires_at FROM retrieval_traces
              WHERE workspace_id = %(workspace_id)s AND expires_at <= %(at)s
                AND (expires_at, query_id) < (%(at)s, %(id)s)
              ORDER BY expires_at DESC, query_id DESC LIMIT %(limit)s"""
_REPORTS = f"""
    SELECT k.entry_id, concat_ws(' ', name, message, tags, session_id,
                                 (SELECT array_agg(value) FROM jsonb_each_text(diff))), occurred_at
    FROM ledger_keys k LEFT JOIN ledger_details d USING (entry_id)
    WHERE k.workspace_id = %(workspace_id)s AND key = {keys.key("name", entries.REPORTED)}
      AND (occurred_at, entry_id) < (%(at)s, %(id)s)
    ORDER BY occurred_at DESC, entry_id DESC LIMIT %(limit)s"""


def terms_of(tx: Transaction, memories: Sequence[Memory], person: Person) -> set[str]:
    """The search terms in all versions of these memories, and in the person's names. Call it first."""
    query = "SELECT content, tags FROM memory_versions WHERE memory_id = ANY(%(ids)s)"
    versions = [
        *tx.tuples(query, ids=[each.id for each in memories]),
        *((each.content, each.tags) for each in memories),
    ]
    texts = [*(" ".join([content, *tags]) for content, tags in versions), *person.names, person.user_id or ""]
    return {term for text in texts for term in analyse(text)}


@dataclass(frozen=True)
class Residue:
    """Of memories that have just been deleted."""

    tx: Transaction
    memories: Sequence[Memory]
    person: Person
    terms: set[str]

    unread: dict[Obstacle, int] = field(default_factory=dict)
    """What `clear` had no time for."""

    def clear(self, events: Collection[UUID]) -> Counter[str]:
        ids, traces, personal = (
            [memory.id for memory in self.memories],
            self._delete_traces(),
            self._personal_entries(),
        )
        cleared = [*self._entries_about_them(), *personal]
        self.unread["ledger_details"] = int(len(personal) == MOST_ENTRIES)
        return Counter(
            traces=len(traces),
            ledger_details=entries.clear_details(self.tx, cleared),
            idempotent_replies=blank_replies(self.tx, [*ids, *traces, *cleared], self.person.user_id),
            dead_letters=self.tx.execute(
                """DELETE FROM jobs WHERE workspace_id = %(workspace_id)s AND failed_at IS NOT NULL
                     AND target_id = ANY(%(ids)s) AND kind = ANY(%(kinds)s)""",
                ids=[*ids, *events],
                kinds=["embed_memory", "summarize_memory", "extract", "interpret_event", "reinterpret_event"],
            ),
        )

    @cached_property
    def _lost_terms(self) -> set[str]:
        """Those that no memory has any more. A text with one of them was about what is erased."""
        return set(
            self.tx.column(
                """SELECT asked FROM unnest(%(terms)s::text[]) asked WHERE NOT EXISTS (
                       SELECT FROM namespaces n, LATERAL (
                           SELECT FROM postings WHERE workspace_id = n.workspace_id AND namespace = n.name
                             AND term = asked COLLATE "C" LIMIT 1) held
                       WHERE n.workspace_id = %(workspace_id)s)""",
                terms=list(self.terms),
            )
        )

    def _betraying(self, what: Obstacle, query: str) -> list[UUID]:
        """The ids of the query's texts that have a lost term. It reads the latest first."""
        found: list[UUID] = []
        watch, place = telemetry.Stopwatch(), {"at": datetime.max.replace(tzinfo=UTC), "id": UUID(int=0)}
        while self._lost_terms:
            rows = self.tx.tuples(query, limit=READ_AT_ONCE, **place)
            found += [each for each, text, _ in rows if not self._lost_terms.isdisjoint(analyse(text))]
            if len(rows) < READ_AT_ONCE:
                break
            place = {"at": rows[-1][2], "id": rows[-1][0]}
            if watch.elapsed_ms > READING_MS:
                (self.unread[what],) = self.tx.column(
                    f"SELECT count(*) FROM ({query}) rest", limit=None, **place
                )
                break
        return found

    @property
    def _about(self) -> str:
        return keys.as_array(keys.key("about", memory.id) for memory in self.memories)

    def _delete_traces(self) -> list[UUID]:
        return self.tx.column(
            f"""DELETE FROM retrieval_traces WHERE workspace_id = %(workspace_id)s AND (
                    user_id = %(user_id)s OR query_id = ANY(%(ids)s) OR query_id::text IN (
                        SELECT target_id FROM ledger_entries
                        WHERE id = ANY(ARRAY({keys.FOUND})) AND target_type = 'query'))
                RETURNING query_id""",
            user_id=self.person.user_id,
            ids=self._betraying("traces", _QUERIES),
            keys=self._about,
        )

    def _entries_about_them(self) -> list[UUID]:
        """A search that merely returned one keeps its details, which are the searcher's."""
        on_them = self.tx.column(
            f"SELECT id FROM ledger_entries WHERE id = ANY(ARRAY({keys.FOUND})) AND target_id = ANY(%(ids)s)",
            keys=self._about,
            ids=[str(memory.id) for memory in self.memories],
        )
        return [*on_them, *self._betraying("reports", _REPORTS)]

    def _personal_entries(self) -> list[UUID]:
        tags = {
            tag for memory in self.memories for tag in memory.tags if self._lost_terms & analyse(tag).keys()
        }
        asked = [keys.key("tag", tag) for tag in tags]
        if user_id := self.person.user_id:
            asked += [keys.key("user_id", user_id), keys.key("metadata", f"user_id={user_id}")]
        return self.tx.column(f"{keys.FOUND} LIMIT {MOST_ENTRIES}", keys=keys.as_array(asked))


def blank_replies(tx: Transaction, ids: Collection[UUID], user_id: str | None = None) -> int:
    return tx.execute(
        """UPDATE idempotent_replies SET reply = %(erased)s WHERE workspace_id = %(workspace_id)s AND (
               strpos(reply, %(user)s) > 0 OR EXISTS (
                   SELECT FROM regexp_matches(reply, '[0-9a-f-]{36}', 'g') found
                     WHERE found[1] = ANY(%(ids)s)))""",
        erased=idempotency.ERASED,
        user=user_id and f'"user_id":{to_json(user_id).decode()}',
        ids=[str(each) for each in ids],
    )
