"""What operations leave behind them: traces, the ledger's details, stored replies and dead letters."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from pydantic_core import to_json

from memoryops.core import idempotency
from memoryops.core.transaction import Transaction
from memoryops.erasure.person import Person
from memoryops.ledger import entries, keys
from memoryops.memories.models import Memory
from memoryops.search.analyser import analyse

MOST_ENTRIES = 10_000
# Queries and clients' reports are free text. This many of the latest are read for erased words.
_MOST_READ = 20_000


def terms_of(tx: Transaction, memories: Sequence[Memory], person: Person) -> set[str]:
    """Before the memories are deleted."""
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

    def clear(self, events: Collection[UUID]) -> tuple[Counter[str], bool]:
        """Also says whether that was all."""
        ids, traces, personal = (
            [memory.id for memory in self.memories],
            self._delete_traces(),
            self._personal_entries(),
        )
        cleared = [*self._entries_about_them(), *personal]
        counts = Counter(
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
        return counts, len(personal) < MOST_ENTRIES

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

    def _betraying(self, texts: Iterable[tuple[UUID, str]]) -> list[UUID]:
        return [each for each, text in texts if not self._lost_terms.isdisjoint(analyse(text))]

    @property
    def _about(self) -> str:
        return keys.as_array(keys.key("about", memory.id) for memory in self.memories)

    def _delete_traces(self) -> list[UUID]:
        latest = self.tx.tuples(
            f"""SELECT query_id, trace::json ->> 'query' FROM retrieval_traces
                WHERE workspace_id = %(workspace_id)s ORDER BY expires_at DESC LIMIT {_MOST_READ}"""
        )
        return self.tx.column(
            f"""DELETE FROM retrieval_traces WHERE workspace_id = %(workspace_id)s AND (
                    user_id = %(user_id)s OR query_id = ANY(%(ids)s) OR query_id::text IN (
                        SELECT target_id FROM ledger_entries
                        WHERE id = ANY(ARRAY({keys.FOUND})) AND target_type = 'query'))
                RETURNING query_id""",
            user_id=self.person.user_id,
            ids=self._betraying(latest),
            keys=self._about,
        )

    def _entries_about_them(self) -> list[UUID]:
        """A search that merely returned one keeps its details, which are the searcher's."""
        on_them = self.tx.column(
            f"SELECT id FROM ledger_entries WHERE id = ANY(ARRAY({keys.FOUND})) AND target_id = ANY(%(ids)s)",
            keys=self._about,
            ids=[str(memory.id) for memory in self.memories],
        )
        reported = self.tx.tuples(
            f"""SELECT entry_id, concat_ws(' ', name, message, tags, session_id,
                                           (SELECT array_agg(value) FROM jsonb_each_text(diff)))
                FROM ledger_details
                WHERE entry_id = ANY(ARRAY({keys.FOUND} ORDER BY occurred_at DESC LIMIT {_MOST_READ}))""",
            keys=[keys.key("name", entries.REPORTED)],
        )
        return [*on_them, *self._betraying(reported)]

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
