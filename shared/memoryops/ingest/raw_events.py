"""Raw events. One is committed before it is read, so no fault in the reading can lose it."""

import hashlib
import json
from typing import Any
from uuid import UUID

from memoryops.core import strict_json
from memoryops.core.audit import Audit
from memoryops.core.caller import Origin
from memoryops.core.transaction import Transaction, dispatch
from memoryops.ingest.activities import remember
from memoryops.ingest.github import GITHUB
from memoryops.ingest.payload import Payload
from memoryops.ingest.spool import Arrival
from memoryops.ledger.entries import Subject
from memoryops.pipeline import outbox
from memoryops.pipeline.outbox import JobMessage
from memoryops.pipeline.runner import Job, run_job
from memoryops.platform import telemetry
from memoryops.platform.services import Services
from memoryops.workspaces.integrations import find_receiver
from memoryops.workspaces.store import keyless_caller

SOURCES = {source.name: source for source in [GITHUB]}


def keep(
    services: Services, audit: Audit, arrival: Arrival, payload: dict[str, Any], delay_seconds: int = 0
) -> UUID:
    """Returns the id under which the event is stored: its own, or that of its earlier copy."""
    with audit.transaction() as tx:
        event_id = _insert(tx, arrival, payload)
        tx.subject = Subject("event", event_id)
        # An earlier copy may have made no memory: a filter was wrong, or its job was given up.
        if _is_remembered(tx, event_id):
            return event_id
        (job_id,) = outbox.store(tx, "interpret_event", [event_id], "bulk", delay_seconds)
        if delay_seconds:
            outbox.send(tx, job_id, "bulk", delay_seconds)
    if event_id == arrival.event_id:
        telemetry.count("EventsIngested")
    if not delay_seconds:
        _run_at_once(services, JobMessage(workspace_id=arrival.workspace_id, job_id=job_id))
    return event_id


def interpret_event(tx: Transaction, job: Job) -> None:
    event = tx.one(
        "SELECT * FROM raw_events WHERE workspace_id = %(workspace_id)s AND id = %(id)s", id=job.target_id
    )
    tx.lock(f"event:{event['id']}")
    caller = keyless_caller(tx, f"webhook:{event['source']}", Origin(str(job.id)))
    if caller is None or _is_remembered(tx, event["id"]):
        return
    audit = Audit(tx.services, caller, "event.interpret", "ADD")
    receiver = find_receiver(tx, event["source"])
    payload = Payload(strict_json.parse_object(event["payload"]))
    activity = SOURCES[event["source"]].interpret(event["event_type"], payload)
    memory = None
    if activity and receiver and receiver.wants(activity.repo):
        memory = remember(tx, caller, receiver.namespace, event, activity)
        tx.subject = Subject("event", event["id"], {memory.id: memory.version}, memory.namespace)
        audit.record(tx)
    tx.execute(
        """INSERT INTO event_outcomes VALUES (%(id)s, %(workspace_id)s, %(remembered)s)
           ON CONFLICT (event_id) DO UPDATE SET remembered = excluded.remembered""",
        id=event["id"],
        remembered=memory is not None,
    )


def _insert(tx: Transaction, arrival: Arrival, payload: dict[str, Any]) -> UUID:
    envelope = arrival.envelope
    # From the content, as delivery ids are not signed. Canonical, as one event may come as JSON or as a form.
    digest = hashlib.sha256(json.dumps([envelope.event_type, payload], sort_keys=True).encode()).digest()
    values = vars(envelope) | {"id": arrival.event_id, "source": arrival.source, "digest": digest}
    inserted = tx.first(
        """INSERT INTO raw_events
           VALUES (%(id)s, %(workspace_id)s, %(source)s, %(event_type)s, %(delivery_id)s, %(digest)s,
                   %(json)s, %(received_at)s)
           ON CONFLICT DO NOTHING RETURNING id""",
        received_at=arrival.received_at,
        **values,
    )
    same = "workspace_id = %(workspace_id)s AND source = %(source)s AND digest = %(digest)s"
    event_id: UUID = (inserted or tx.one(f"SELECT id FROM raw_events WHERE {same}", **values))["id"]
    return event_id


def _is_remembered(tx: Transaction, event_id: UUID) -> bool:
    query = (
        "SELECT remembered FROM event_outcomes WHERE workspace_id = %(workspace_id)s AND event_id = %(id)s"
    )
    return tx.column(query, id=event_id) == [True]


def _run_at_once(services: Services, message: JobMessage) -> None:
    """The fast path. If it fails, the job takes the slow one."""
    try:
        run_job(services, message, {"interpret_event": interpret_event}, has_time=lambda: True)
    except Exception as error:
        telemetry.log_failure("An event could not be remembered at once", error, job_id=message.job_id)
        dispatch(services, "bulk", [message.model_dump_json()])
