"""The importers' door. A source's own records become raw events, which wait behind live traffic."""

from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import Field, SkipValidation
from pydantic_core import to_json

from memoryops.core import strict_json
from memoryops.core.caller import Caller, Reach
from memoryops.core.fields import MAX_BATCH, Namespace
from memoryops.core.operation import operation
from memoryops.core.redaction import redact_json
from memoryops.core.schema import ErrorDetail, Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.ingest.directory import Directory
from memoryops.ingest.effects import Naming
from memoryops.ingest.payload import Payload
from memoryops.ingest.raw_events import digest_of
from memoryops.ingest.sources import SOURCES
from memoryops.ledger.entries import Subject
from memoryops.memories.notes import FailedItem
from memoryops.pipeline.outbox import enqueue_groups
from memoryops.platform.errors import InvalidRequest
from memoryops.platform.ids import new_id
from memoryops.workspaces.integrations import SourceName, find_receiver

# Under half a second's work, so that a person's write does not wait long behind it.
GROUP_SIZE = 20


class Backfill(Request):
    source: SourceName | Literal["git"]
    # Checked one by one, so that a bad item fails alone.
    items: list[Annotated[dict[str, Any], SkipValidation]] = Field(min_length=1, max_length=MAX_BATCH)
    namespace: Namespace | None = Field(None, description="The default is the integration's, or `default`.")


class AcceptedItem(Reply):
    event_id: UUID
    duplicate: bool = Field(description="This record was already stored, under that id.")


class BackfillReply(Reply):
    items: list[AcceptedItem | FailedItem]


@operation("event.backfill", "ADD", role="writer", bucket="ingest")
def backfill(tx: Transaction, caller: Caller, request: Backfill) -> BackfillReply:
    """Store up to 500 of a source's own records. They become memories in the background."""
    caller.check_may_change(agent_id=None, user_id=None)
    receiver = find_receiver(tx, request.source)
    wanted = request.namespace or caller.reach.namespace or (receiver.namespace if receiver else None)
    namespace = caller.confine(Reach(wanted)).namespace
    # Two imports with records in common would deadlock over them.
    tx.lock("backfill")
    directory = Directory(tx, request.source, namespace)
    records: dict[bytes, bytes] = {}
    outcomes: list[bytes | FailedItem] = []
    for item in request.items:
        try:
            record = _admit(directory, item)
        except InvalidRequest as error:
            outcomes.append(FailedItem(error=ErrorDetail.of(error, caller.origin.request_id)))
        else:
            digest = digest_of(f"backfill to {namespace}", record)
            records[digest] = to_json(record)
            outcomes.append(digest)
    accepted = _store(tx, request.source, namespace, records)
    tx.subject = Subject("integration", request.source, namespace=namespace, diff={"records": len(records)})
    return BackfillReply(items=[accepted[each] if isinstance(each, bytes) else each for each in outcomes])


def in_groups(ids: list[UUID]) -> list[list[UUID]]:
    return [ids[start : start + GROUP_SIZE] for start in range(0, len(ids), GROUP_SIZE)]


def _admit(directory: Directory, item: object) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise InvalidRequest("An item must be an object.")
    strict_json.check_storable(item)
    record: dict[str, Any] = redact_json(item)
    effect = next(iter(SOURCES[directory.source].read_record(Payload(record), str)), None)
    if isinstance(effect, Naming):
        # At once, since the messages that need it may be read before it is.
        directory.enter(effect)
    return record


def _store(
    tx: Transaction, source: str, namespace: str, records: dict[bytes, bytes]
) -> dict[bytes, AcceptedItem]:
    ids = [new_id() for _ in records]
    tx.execute(
        """INSERT INTO raw_events
           SELECT id, %(workspace_id)s, %(source)s, 'backfill', NULL, digest, payload, %(now)s, %(namespace)s
           FROM unnest(%(ids)s::uuid[], %(digests)b::bytea[], %(payloads)b::bytea[])
                AS given (id, digest, payload)
           ON CONFLICT DO NOTHING""",
        source=source,
        namespace=namespace,
        ids=ids,
        digests=list(records),
        payloads=list(records.values()),
    )
    stored = tx.rows(
        """SELECT e.id, digest, (SELECT remembered FROM event_outcomes WHERE event_id = e.id)
           FROM unnest(%(digests)b::bytea[]) wanted, LATERAL (
               SELECT id, digest FROM raw_events
               WHERE workspace_id = %(workspace_id)s AND source = %(source)s
                 AND digest = wanted OFFSET 0) e""",
        source=source,
        digests=list(records),
    )
    new = set(ids)
    # One that was read to no effect is read again, since a filter may have been wrong.
    unread = [row["id"] for row in stored if row["id"] in new or row["remembered"] is False]
    enqueue_groups(tx, "interpret_event", in_groups(unread), "bulk")
    return {row["digest"]: AcceptedItem(event_id=row["id"], duplicate=row["id"] not in new) for row in stored}
