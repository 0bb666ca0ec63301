"""Raw events. One is committed before it is read, so no fault in the reading can lose it."""

import hashlib
import json
from typing import Any, NamedTuple
from uuid import UUID

from pydantic_core import to_json

from memoryops.core import strict_json
from memoryops.core.audit import Audit
from memoryops.core.transaction import Transaction, dispatch
from memoryops.ingest import waiting
from memoryops.ingest.arrivals import Arrival
from memoryops.ingest.intake import Intake
from memoryops.ingest.interpretation import interpret_event, is_remembered
from memoryops.ingest.payload import Json
from memoryops.ingest.reading import Reading
from memoryops.ingest.source import WITHHELD, Envelope
from memoryops.ingest.sources import WEBHOOKS
from memoryops.ledger.entries import Subject
from memoryops.pipeline import outbox
from memoryops.pipeline.outbox import JobMessage
from memoryops.pipeline.runner import Continue, Job, run_claimed
from memoryops.platform import telemetry
from memoryops.platform.services import Services
from memoryops.platform.session import Prepared
from memoryops.workspaces.integrations import Receiver, find_receiver

_RELEASED_AT_ONCE = 100


class Kept(NamedTuple):
    event_id: UUID
    is_withheld: bool


def keep(
    services: Services,
    audit: Audit,
    receiver: Receiver,
    arrival: Arrival,
    payload: Json,
    delay_seconds: int = 0,
) -> UUID:
    """Returns the id under which the event is stored: its own, or that of its earlier copy."""
    with audit.transaction("shared") as tx:
        event_id, is_withheld = _take_in(tx, receiver, arrival, payload)
        tx.subject = Subject("event", event_id)
        # An earlier copy may have made no memory, if its job was given up.
        if is_withheld or (event_id != arrival.event_id and is_remembered(tx, event_id)):
            return event_id
        job = None
        if delay_seconds:
            outbox.enqueue(tx, "interpret_event", [event_id], "bulk", delay_seconds)
        else:
            job = Job(
                outbox.store_claimed(tx, "interpret_event", event_id, "bulk"), "interpret_event", event_id
            )
    if event_id == arrival.event_id:
        telemetry.count("EventsIngested")
    if job is not None:
        _run_at_once(services, JobMessage(workspace_id=arrival.workspace_id, job_id=job.id), job)
    return event_id


def release_deliveries(tx: Transaction, job: Job) -> Continue | None:
    """Judges waiting deliveries again. Each is stored, left out, or goes on waiting."""
    due = waiting.take_due(tx, _RELEASED_AT_ONCE)
    for sealed in due:
        if tx.now - sealed.received_at > waiting.KEPT_FOR:
            continue
        if (receiver := find_receiver(tx, sealed.source)) is None:  # Its filters may be being changed.
            waiting.add(tx, sealed, "")
            continue
        arrival = sealed.opened(tx.services)
        reading = Reading.of_arrival(tx, arrival, receiver.namespace)
        if payload := reading.remains(reading.sifted(strict_json.parse_object(arrival.envelope.json))):
            kept = _take_in(tx, receiver, arrival.with_body(to_json(payload)), payload)
            outbox.enqueue(tx, "interpret_event", [] if kept.is_withheld else [kept.event_id], "bulk")
    return Continue() if len(due) == _RELEASED_AT_ONCE else None


def digest_of(kind: str, payload: dict[str, Any]) -> bytes:
    """From the content, as delivery ids are not signed. Canonical, as one event may be spelled two ways."""
    return hashlib.sha256(json.dumps([kind, payload], sort_keys=True).encode()).digest()


def _take_in(tx: Transaction, receiver: Receiver, arrival: Arrival, payload: Json) -> Kept:
    intake = Intake(tx, arrival.source, receiver.namespace, receiver.rules)
    verdict = arrival.verdict or intake.screen.judge(arrival.envelope.event_type, payload)
    intake.carry_out(verdict)
    if verdict.reason is None:
        if (trimmed := intake.screen.trimmed(payload)) != payload:
            arrival = arrival.with_body(to_json(trimmed))
        return Kept(_insert(tx, arrival, trimmed), is_withheld=False)
    if verdict.reason == "unnamed":
        waiting.add(tx, arrival.sealed(tx.services, receiver.encrypted_secrets[0]), verdict.unnamed)
        return Kept(arrival.event_id, is_withheld=True)
    # An empty event, so that it is counted. Its digest is not the one that the whole event would have.
    empty = arrival.model_copy(update={"envelope": Envelope(WITHHELD, arrival.envelope.delivery_id, b"{}")})
    event_id = _insert(tx, empty, payload or {"id": str(arrival.event_id)})
    tx.execute(
        "INSERT INTO event_outcomes VALUES (%(id)s, %(workspace_id)s, false) ON CONFLICT DO NOTHING",
        id=event_id,
    )
    return Kept(event_id, is_withheld=True)


def _insert(tx: Transaction, arrival: Arrival, payload: dict[str, Any]) -> UUID:
    envelope, restamped = arrival.envelope, WEBHOOKS[arrival.source].restamped
    digest = digest_of(envelope.event_type, {name: payload[name] for name in payload.keys() - {restamped}})
    values = vars(envelope) | {"id": arrival.event_id, "source": arrival.source, "digest": digest}
    inserted = tx.first(
        Prepared(
            """INSERT INTO raw_events
               VALUES (%(id)s, %(workspace_id)s, %(source)s, %(event_type)s, %(delivery_id)s, %(digest)s,
                       %(json)s, %(received_at)s)
               ON CONFLICT DO NOTHING RETURNING id"""
        ),
        received_at=arrival.received_at,
        **values,
    )
    same = "workspace_id = %(workspace_id)s AND source = %(source)s AND digest = %(digest)s"
    event_id: UUID = (inserted or tx.one(f"SELECT id FROM raw_events WHERE {same}", **values))["id"]
    return event_id


def _run_at_once(services: Services, message: JobMessage, job: Job) -> None:
    """The fast path. If it fails, the job takes the slow one."""
    try:
        run_claimed(services, message, job, interpret_event, has_time=lambda: True)
    except Exception as error:
        telemetry.log_failure("An event could not be remembered at once", error, job_id=message.job_id)
        dispatch(services, "bulk", [message.model_dump_json()])
