"""Keeping a verified delivery as a raw event, and remembering what it says."""

import hashlib
import json
from typing import Any
from uuid import UUID

from memoryops.core import strict_json
from memoryops.core.audit import Audit
from memoryops.core.caller import Caller, Origin
from memoryops.core.transaction import Transaction
from memoryops.ingest.activities import remember
from memoryops.ingest.github import GITHUB
from memoryops.ingest.payload import Payload
from memoryops.ingest.spool import Arrival
from memoryops.ledger.entries import Subject
from memoryops.pipeline.outbox import enqueue
from memoryops.pipeline.runner import Job
from memoryops.platform import telemetry
from memoryops.platform.session import Row
from memoryops.workspaces.integrations import Receiver
from memoryops.workspaces.store import keyless_caller

SOURCES = {source.name: source for source in [GITHUB]}


def keep(
    tx: Transaction,
    caller: Caller,
    receiver: Receiver,
    arrival: Arrival,
    payload: dict[str, Any],
    minutes_behind: int,
) -> UUID:
    """Returns the id under which the event is stored: its own, or that of its earlier copy."""
    event = _row(receiver, arrival, payload)
    inserted = tx.first(
        """INSERT INTO raw_events
           VALUES (%(id)s, %(workspace_id)s, %(source)s, %(event_type)s, %(delivery_id)s, %(digest)s,
                   %(payload)s, %(namespace)s, %(ignored)s, %(received_at)s)
           ON CONFLICT DO NOTHING RETURNING id""",
        **event,
    )
    same = "workspace_id = %(workspace_id)s AND source = %(source)s AND digest = %(digest)s"
    stored_id: UUID = (inserted or tx.one(f"SELECT id FROM raw_events WHERE {same}", **event))["id"]
    tx.subject = Subject("event", stored_id, namespace=receiver.namespace)
    if inserted and not event["ignored"]:
        _remember_now_or_later(tx, caller, event, payload, minutes_behind)
    return stored_id


def interpret_event(tx: Transaction, job: Job) -> None:
    """The job for an event that was kept, but could not be remembered at once."""
    event = tx.one(
        "SELECT * FROM raw_events WHERE workspace_id = %(workspace_id)s AND id = %(id)s", id=job.target_id
    )
    caller = keyless_caller(tx, f"webhook:{event['source']}", Origin(str(job.id)))
    if caller is not None:
        audit = Audit(tx.services, caller, "event.interpret", "ADD")
        _interpret(tx, caller, event, strict_json.parse_object(event["payload"]))
        audit.record(tx)


def _row(receiver: Receiver, arrival: Arrival, payload: dict[str, Any]) -> Row:
    envelope = arrival.envelope
    try:
        activity = SOURCES[arrival.source].interpret(envelope.event_type, Payload(payload))
        ignored = activity is None or not receiver.wants(activity.repo)
    except Exception:
        # It will fail again when it is remembered, and be reported there.
        ignored = False
    # From the content, as delivery ids are not signed. Canonical, as one event may come as JSON or as a form.
    identity = json.dumps([envelope.event_type, payload], sort_keys=True)
    return {
        "id": arrival.event_id,
        "source": arrival.source,
        "event_type": envelope.event_type,
        "delivery_id": envelope.delivery_id,
        "digest": hashlib.sha256(identity.encode()).digest(),
        "payload": envelope.json,
        "namespace": receiver.namespace,
        "ignored": ignored,
        "received_at": arrival.received_at,
    }


def _remember_now_or_later(
    tx: Transaction, caller: Caller, event: Row, payload: dict[str, Any], minutes_behind: int
) -> None:
    if not minutes_behind:
        try:
            with tx.attempt("5s"):
                _interpret(tx, caller, event, payload)
                return
        except Exception as error:
            # The event is kept all the same: as a job it is retried, and at worst shown as a dead letter.
            telemetry.log_failure("An event could not be remembered at once", error, event_id=event["id"])
    enqueue(tx, "interpret_event", [event["id"]], "bulk", delay_seconds=60 * minutes_behind)


def _interpret(tx: Transaction, caller: Caller, event: Row, payload: dict[str, Any]) -> None:
    activity = SOURCES[event["source"]].interpret(event["event_type"], Payload(payload))
    versions = {}
    if activity is not None:
        memory = remember(tx, caller, event, activity)
        versions[memory.id] = memory.version
    tx.subject = Subject("event", event["id"], versions, event["namespace"])
