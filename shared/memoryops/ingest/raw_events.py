"""Raw events. One is committed before it is read, so no fault in the reading can lose it."""

import hashlib
import json
from typing import Any
from uuid import UUID

from memoryops.core.audit import Audit
from memoryops.core.transaction import Transaction, dispatch
from memoryops.ingest.interpretation import interpret_event, is_remembered
from memoryops.ingest.sources import WEBHOOKS
from memoryops.ingest.spool import Arrival
from memoryops.ledger.entries import Subject
from memoryops.pipeline import outbox
from memoryops.pipeline.outbox import JobMessage
from memoryops.pipeline.runner import Job, run_claimed
from memoryops.platform import telemetry
from memoryops.platform.services import Services
from memoryops.platform.session import Prepared


def keep(
    services: Services, audit: Audit, arrival: Arrival, payload: dict[str, Any], delay_seconds: int = 0
) -> UUID:
    """Returns the id under which the event is stored: its own, or that of its earlier copy."""
    with audit.transaction("shared") as tx:
        event_id = _insert(tx, arrival, payload)
        tx.subject = Subject("event", event_id)
        # An earlier copy may have made no memory: a filter was wrong, or its job was given up.
        if event_id != arrival.event_id and is_remembered(tx, event_id):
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


def digest_of(kind: str, payload: dict[str, Any]) -> bytes:
    """From the content, as delivery ids are not signed. Canonical, as one event may be spelled two ways."""
    return hashlib.sha256(json.dumps([kind, payload], sort_keys=True).encode()).digest()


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
