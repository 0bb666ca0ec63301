"""Receiving a webhook: verify it, keep it, and remember what it says."""

import hashlib
import json
from typing import Any
from uuid import UUID

from pydantic import Field

from memoryops.core import rate_limits, strict_json
from memoryops.core.audit import Audit
from memoryops.core.caller import Caller, Origin
from memoryops.core.fields import CONTROL_CHARACTERS, MAX_LABEL
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction, transaction
from memoryops.ingest.activities import remember
from memoryops.ingest.github import GITHUB
from memoryops.ingest.payload import Payload
from memoryops.ingest.source import Delivery, Envelope, Source
from memoryops.ledger.entries import Subject
from memoryops.pipeline.outbox import enqueue
from memoryops.pipeline.runner import Job
from memoryops.platform import telemetry
from memoryops.platform.database import Row
from memoryops.platform.errors import InvalidRequest, NotFound, Unauthorized
from memoryops.platform.ids import new_id
from memoryops.platform.services import Services
from memoryops.workspaces.integrations import Receiver, find_receiver
from memoryops.workspaces.store import keyless_caller

SOURCES = {source.name: source for source in [GITHUB]}

# GitHub never retries, so deliveries are kept up to this many times the rate limit, and read later.
_ALLOWANCES = 10


class Receipt(Reply):
    event_id: UUID
    duplicate: bool = Field(description="This event was already stored, under that id.")


def receive(
    services: Services, source_name: str, workspace_id: UUID, delivery: Delivery, origin: Origin
) -> Receipt:
    if source_name not in SOURCES:
        raise NotFound("webhook source")
    source = SOURCES[source_name]
    caller, receiver = _authenticate(services, source, workspace_id, delivery, origin)
    audit = Audit(services, caller, "event.ingest", "ADD")
    with audit.recording_failure():
        minutes_behind = rate_limits.take(services, caller, "ingest", allowances=_ALLOWANCES)
        envelope = source.unwrap(delivery)
        payload = _parse(envelope)
        with audit.transaction() as tx:
            event = _raw_event(tx, source, receiver, envelope, payload)
            stored_id = _keep(tx, event)
            tx.subject = Subject("event", stored_id, namespace=receiver.namespace)
            is_new = stored_id == event["id"]
            if is_new and not event["ignored"]:
                _remember_now_or_later(tx, caller, event, payload, minutes_behind)
    if is_new:
        telemetry.count("EventsIngested")
    return Receipt(event_id=stored_id, duplicate=not is_new)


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


def _authenticate(
    services: Services, source: Source, workspace_id: UUID, delivery: Delivery, origin: Origin
) -> tuple[Caller, Receiver]:
    with transaction(services, workspace_id) as tx:
        caller = keyless_caller(tx, f"webhook:{source.name}", origin)
        receiver = find_receiver(tx, source.name)
    # One answer for all three, so that the route does not tell strangers which workspaces exist.
    if caller is None or receiver is None or not source.is_authentic(delivery, receiver.secret):
        raise Unauthorized(f"The signature does not match a {source.name} integration of this workspace.")
    return caller, receiver


def _parse(envelope: Envelope) -> dict[str, Any]:
    for header in (envelope.event_type, envelope.delivery_id or ""):
        if len(header) > MAX_LABEL or CONTROL_CHARACTERS.search(header):
            raise InvalidRequest(
                f"The event's name and delivery id must be text of {MAX_LABEL} characters at most."
            )
    payload = strict_json.parse_object(envelope.json)
    for path, reason in strict_json.unstorable(payload):
        raise InvalidRequest(f"{strict_json.dotted(path)}: {reason}")
    return payload


def _raw_event(
    tx: Transaction, source: Source, receiver: Receiver, envelope: Envelope, payload: dict[str, Any]
) -> Row:
    try:
        activity = source.interpret(envelope.event_type, Payload(payload))
        ignored = activity is None or not receiver.wants(activity.repo)
    except Exception:
        # It will fail again when it is remembered, and be reported there.
        ignored = False
    # From the content, as delivery ids are not signed. Canonical, as one event may come as JSON or as a form.
    identity = json.dumps([envelope.event_type, payload], sort_keys=True)
    return {
        "id": new_id(),
        "source": source.name,
        "event_type": envelope.event_type,
        "delivery_id": envelope.delivery_id,
        "digest": hashlib.sha256(identity.encode()).digest(),
        "payload": envelope.json,
        "namespace": receiver.namespace,
        "ignored": ignored,
        "received_at": tx.now,
    }


def _keep(tx: Transaction, event: Row) -> UUID:
    """The id under which the event is stored: its own, or that of its earlier copy."""
    same = "workspace_id = %(workspace_id)s AND source = %(source)s AND digest = %(digest)s"
    inserted = tx.first(
        """INSERT INTO raw_events
           VALUES (%(id)s, %(workspace_id)s, %(source)s, %(event_type)s, %(delivery_id)s, %(digest)s,
                   %(payload)s, %(namespace)s, %(ignored)s, %(received_at)s)
           ON CONFLICT (workspace_id, source, digest) DO NOTHING RETURNING id""",
        **event,
    )
    stored_id: UUID = (inserted or tx.one(f"SELECT id FROM raw_events WHERE {same}", **event))["id"]
    return stored_id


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
