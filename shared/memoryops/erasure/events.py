"""Erasure in raw events: the erased memories' own, and all others that carry their words or their author."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from uuid import UUID

from memoryops.core import strict_json
from memoryops.core.fields import DEFAULT_NAMESPACE
from memoryops.core.policy import HELD
from memoryops.core.transaction import Transaction
from memoryops.erasure import quotes
from memoryops.ingest import spool
from memoryops.ingest.reading import Reading
from memoryops.ingest.spool import Arrival
from memoryops.memories import erased
from memoryops.memories.models import Memory
from memoryops.pipeline.outbox import enqueue
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform import telemetry
from memoryops.platform.errors import InvalidRequest
from memoryops.search.opensearch import sync
from memoryops.workspaces.integrations import find_receiver

BATCH = 200
INLINE_MS = 3000

_EVENTS = "SELECT * FROM raw_events WHERE workspace_id = %(workspace_id)s"
_CITED_BY = """SELECT DISTINCT cited FROM memories m, unnest(source_events) cited
               WHERE workspace_id = %(workspace_id)s AND cited = ANY(%(ids)s) AND {}"""


def mark_own_words(tx: Transaction, memories: Sequence[Memory]) -> list[UUID]:
    """Returns the events that made these memories, as far as they are here."""
    told = {memory.id: memory for memory in memories if memory.kind == "event"}
    named = tx.rows("SELECT * FROM record_names WHERE memory_id = ANY(%(ids)s)", ids=list(told))
    names = {row["name"] for row in named}
    namespaces = {event: memory.namespace for memory in told.values() for event in memory.source_events}
    cited, stored, marks = list(namespaces), set[UUID](), list[bytes]()
    for start in range(0, len(cited), BATCH):
        for row in tx.rows(f"{_EVENTS} AND id = ANY(%(ids)s)", ids=cited[start : start + BATCH]):
            stored.add(row["id"])
            reading = Reading.of(tx, row, namespaces[row["id"]])
            marks += reading.own_words(strict_json.parse_object(row["payload"]), names)
    marks += [
        erased.of_source_record(row["name"])
        for row in named
        if not row["is_alias"] and not stored.issuperset(told[row["memory_id"]].source_events)
    ]
    marks += [erased.of_edits_to(row["name"]) for row in named if not row["is_alias"]]
    erased.add(tx, marks)
    return sorted(stored)


def empty(tx: Transaction, ids: list[UUID]) -> int:
    """Those that no longer tell of any memory. Each keeps its digest, so a redelivery is a duplicate."""
    unused = set(ids) - set(tx.column(_CITED_BY.format("kind = 'event'"), ids=ids))
    query = "SELECT erase_from_event(id, '{}') FROM unnest(%(ids)s::uuid[]) id"
    return tx.execute(query, ids=list(unused))


def sift_all(tx: Transaction) -> tuple[Counter[str], bool]:
    """For as long as a request can wait. Also says whether a job goes on with the rest."""
    counts, watch, after = Counter[str](), telemetry.Stopwatch(), None
    tx.execute(
        """DELETE FROM jobs WHERE id IN (
               SELECT id FROM jobs WHERE workspace_id = %(workspace_id)s AND kind = 'sift_events'
               FOR UPDATE SKIP LOCKED)"""
    )
    while after := _sift_batch(tx, after, counts):
        if watch.elapsed_ms > INLINE_MS:
            enqueue(tx, "sift_events", [after], "interactive")
            return counts, True
    return counts, False


def sift_events(tx: Transaction, job: Job) -> Continue | None:
    if after := _sift_batch(tx, job.target_id, Counter()):
        return Continue(after)
    sync.start_rebuild(tx)
    return None


def sift_deliveries(tx: Transaction, *, dry_run: bool) -> int:
    """Those in the blob store. A spooled one that is only partly erased is sifted as it is replayed."""
    blobs, count = tx.services.blobs, 0
    for key in [
        *blobs.keys(f"{spool.FOLDER}/{tx.workspace_id}"),
        *blobs.keys(f"{spool.QUARANTINE}/{tx.workspace_id}"),
    ]:
        with suppress(ValueError, KeyError, InvalidRequest):  # What is quarantined may be anything.
            arrival = Arrival.model_validate_json((blobs.get(key) or b"").partition(b"\n")[2])
            row = vars(arrival) | vars(arrival.envelope) | {"id": arrival.event_id, "namespace": None}
            reading = Reading.of(tx, row, _namespace_of(tx, arrival.source))
            payload = strict_json.parse_object(arrival.envelope.json)
            if (sifted := reading.sifted(payload)) != payload:
                count += 1
                if not dry_run:
                    tx.after_commit.append(
                        partial(spool.cut_down, tx.services, key, arrival, reading.remains(sifted))
                    )
    return count


def _sift_batch(tx: Transaction, after: UUID | None, counts: Counter[str]) -> UUID | None:
    """Returns where to go on, if there is more."""
    rows = tx.rows(f"{_EVENTS} AND id > %(after)s ORDER BY id LIMIT {BATCH}", after=after or UUID(int=0))
    namespace_of = cache(partial(_namespace_of, tx))
    changes: dict[UUID, quotes.Change] = {}
    for row in rows:
        reading = Reading.of(tx, row, row["namespace"] or namespace_of(row["source"]))
        payload = strict_json.parse_object(row["payload"])
        if (sifted := reading.sifted(payload)) != payload:
            changes[row["id"]] = quotes.Change(reading, payload, sifted)
    if changes:
        for held in tx.column(_CITED_BY.format(HELD), ids=list(changes)):
            del changes[held]
        for reading, _, sifted in changes.values():
            reading.store(reading.remains(sifted))
        counts.update(raw_events_redacted=len(changes), memories_redacted=quotes.remove(tx, changes))
    return rows[-1]["id"] if len(rows) == BATCH else None


def _namespace_of(tx: Transaction, source: str) -> str:
    receiver = find_receiver(tx, source)
    return receiver.namespace if receiver else DEFAULT_NAMESPACE
