"""Decay: importance halves with each half-life since a memory arrived or was last used."""

from datetime import timedelta
from uuid import UUID

from memoryops.core.audit import Audit
from memoryops.core.caller import Origin
from memoryops.core.transaction import Transaction, transaction
from memoryops.ledger.entries import Subject
from memoryops.pipeline.outbox import enqueue
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform import telemetry
from memoryops.platform.services import Services
from memoryops.workspaces.store import find_workspace, keyless_caller, workspace_ids

BATCH = 2000

# Locked in id order, like every other update of many memories. Capped and rounded against underflow.
_DECAY_BATCH = """
    WITH batch AS (
        SELECT id FROM memories
        WHERE workspace_id = %(workspace_id)s AND id > %(after)s AND deleted_at IS NULL
          AND memory_type = 'episodic' AND NOT pinned AND NOT importance_overridden
        ORDER BY id LIMIT %(batch)s FOR NO KEY UPDATE)
    UPDATE memories m
    SET decay_score = round(importance_score::numeric * power(0.5::float8, least(60, greatest(0,
        extract(epoch FROM %(now)s - greatest(created_at, last_accessed_at)) / %(half_life)s)))::numeric, 12)
    FROM batch WHERE m.id = batch.id RETURNING m.id
"""


def start_decay(services: Services) -> None:
    for workspace_id in workspace_ids(services):
        with transaction(services, workspace_id) as tx:
            if find_workspace(tx) is not None:
                enqueue(tx, "decay", [None], "bulk")


def decay(tx: Transaction, job: Job) -> Continue | None:
    caller = keyless_caller(tx, "schedule:decay", Origin(str(job.id)))
    if caller is None:
        return None
    audit = Audit(tx.services, caller, "lifecycle.decay", "UPDATE")
    updated = tx.column(
        _DECAY_BATCH,
        after=job.target_id or UUID(int=0),
        batch=BATCH,
        half_life=timedelta(days=caller.config.decay_half_life_days).total_seconds(),
    )
    telemetry.count("DecayUpdates", len(updated))
    tx.subject = Subject("workspace", tx.workspace_id, diff={"updated": len(updated)})
    audit.record(tx)
    return Continue(max(updated)) if len(updated) == BATCH else None
