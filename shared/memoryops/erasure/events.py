"""Erasure in raw events: the erased memories' own, and all others that carry their words or their author."""

from collections import Counter
from contextlib import suppress
from functools import cache, partial
from uuid import UUID

from memoryops.core import strict_json
from memoryops.core.fields import DEFAULT_NAMESPACE
from memoryops.core.policy import HELD
from memoryops.core.transaction import Transaction
from memoryops.erasure import quotes
from memoryops.ingest import forgetting, spool
from memoryops.ingest.arrivals import Arrival
from memoryops.ingest.intake import Intake
from memoryops.ingest.payload import Json
from memoryops.ingest.reading import Reading
from memoryops.ingest.source import PRIVATE_BACKFILL
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform import telemetry
from memoryops.platform.errors import InvalidRequest
from memoryops.search.opensearch import sync
from memoryops.workspaces.integrations import find_receiver, rules_of

BATCH = 200
INLINE_MS = 3000

_NEXT_EVENTS = """
    SELECT *, (SELECT NOT remembered FROM event_outcomes WHERE event_id = id) AS had_no_effect FROM raw_events
    WHERE workspace_id = %(workspace_id)s AND id > %(after)s ORDER BY id LIMIT %(batch)s"""


def sift_all(tx: Transaction) -> tuple[Counter[str], bool]:
    """For as long as a request can wait. Also says whether a job goes on with the rest."""
    counts, watch, after = Counter[str](), telemetry.Stopwatch(), None
    forgetting.stop_sifting(tx)
    while after := _sift_batch(tx, after, counts):
        if watch.elapsed_ms > INLINE_MS:
            forgetting.sift_later(tx, after)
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
    rows = tx.rows(_NEXT_EVENTS, after=after or UUID(int=0), batch=BATCH)
    namespace_of = cache(partial(_namespace_of, tx))
    changes: dict[UUID, quotes.Change] = {}
    for row in rows:
        reading = Reading.of(tx, row, row["namespace"] or namespace_of(row["source"]))
        payload = strict_json.parse_object(row["payload"])
        if row["had_no_effect"] and payload and _has_become_private(reading, payload):
            reading.store({})
        elif (sifted := reading.sifted(payload)) != payload:
            changes[row["id"]] = quotes.Change(reading, payload, sifted)
    if changes:
        for held in tx.column(forgetting.CITED_BY.format(HELD), ids=list(changes)):
            del changes[held]
        for reading, _, sifted in changes.values():
            reading.store(reading.remains(sifted))
        counts.update(raw_events_redacted=len(changes), memories_redacted=quotes.remove(tx, changes))
    return rows[-1]["id"] if len(rows) == BATCH else None


def _has_become_private(reading: Reading, payload: Json) -> bool:
    """Such an event belongs to no memory, so no purge would take it."""
    tx, event = reading.tx, reading.event
    rules = rules_of(find_receiver(tx, event.source), private=reading.event_type == PRIVATE_BACKFILL)
    screen = Intake(tx, event.source, event.namespace, rules).screen
    return screen.judge(reading.event_type, payload).reason == "private"


def _namespace_of(tx: Transaction, source: str) -> str:
    receiver = find_receiver(tx, source)
    return receiver.namespace if receiver else DEFAULT_NAMESPACE
