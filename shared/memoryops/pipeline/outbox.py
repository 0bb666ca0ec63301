"""The `jobs` table: work is stored with the write that needs it, and sent to the queue after the commit."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from operator import itemgetter
from typing import Literal
from uuid import UUID

from pydantic import BaseModel

from memoryops.core.transaction import Transaction
from memoryops.platform.ids import new_id
from memoryops.platform.queue import Priority
from memoryops.platform.session import ours

JobKind = Literal[
    "embed_memory",
    "embed_workspace",
    "switch_model",
    "interpret_event",
    "reinterpret_event",
    "replay_events",
    "read_unread_events",
    "sift_events",
    "release_deliveries",
    "refresh_facts",
    "recover",
    "restore_namespace",
    "summarize_memory",
    "summarize_document",
    "save_autosaves",
    "extract",
    "decay",
    "promote",
    "reindex",
    "empty_namespaces",
    "purge_workspace",
    "sync_index",
]

# How long a job may be neither finished nor heard of before the sweep sends it again.
LEASE = timedelta(seconds=90)
_LONGEST_LEASE = timedelta(minutes=15)
_RESEND_BATCH = 5000
# Under half a second's work, so that a person's write does not wait long behind it.
_EVENTS_AT_ONCE = 20

THIS_JOB = f"id = %(job_id)s AND {ours('jobs')}"


class JobMessage(BaseModel):
    """All that a queue holds: no content, and nothing that the table does not."""

    workspace_id: UUID
    job_id: UUID
    hops: int = 0
    """How often the job has sent itself on."""


def enqueue(
    tx: Transaction, kind: JobKind, targets: Iterable[UUID | None], priority: Priority, delay_seconds: int = 0
) -> None:
    for job_id in _store(tx, kind, ([target] for target in targets), priority, delay_seconds):
        send(tx, job_id, priority, delay_seconds)


def enqueue_groups(
    tx: Transaction, kind: JobKind, groups: Iterable[Sequence[UUID]], priority: Priority
) -> None:
    """One job for each group of targets."""
    for job_id in _store(tx, kind, groups, priority):
        send(tx, job_id, priority)


def in_groups(events: Sequence[UUID]) -> list[Sequence[UUID]]:
    return [events[start : start + _EVENTS_AT_ONCE] for start in range(0, len(events), _EVENTS_AT_ONCE)]


def store_claimed(tx: Transaction, kind: JobKind, target: UUID, priority: Priority) -> UUID:
    """A job that is not sent, since the caller makes its first attempt. Else the sweep sends it."""
    (job_id,) = _store(tx, kind, [[target]], priority, attempts=1)
    return job_id


def is_pending(tx: Transaction, kind: JobKind) -> bool:
    query = (
        "SELECT id FROM jobs WHERE workspace_id = %(workspace_id)s AND kind = %(kind)s AND failed_at IS NULL"
    )
    return tx.first(f"{query} LIMIT 1", kind=kind) is not None


def ensure_job(tx: Transaction, kind: JobKind, priority: Priority) -> None:
    """For a job that finds its own work. No writer waits on another for it, so now and then there are two."""
    if not is_pending(tx, kind):
        enqueue(tx, kind, [None], priority)


def send(tx: Transaction, job_id: UUID, priority: Priority, delay_seconds: int = 0, hops: int = 0) -> None:
    message = JobMessage(workspace_id=tx.workspace_id, job_id=job_id, hops=hops)
    tx.outbox[priority, delay_seconds].append(message.model_dump_json())


def resend_overdue(tx: Transaction, *, queue_was_lost: bool) -> int:
    """Sends the jobs whose lease has run out, or all of them if the queue is known to be empty."""
    # The lease grows with a job's age, so that a long backlog is not sent again every minute.
    jobs = tx.rows(
        """UPDATE jobs SET resend_at = %(now)s + least(greatest(%(now)s - created_at, %(lease)s), %(longest)s)
           WHERE id IN (
               SELECT id FROM jobs
               WHERE workspace_id = %(workspace_id)s AND failed_at IS NULL
                 AND (%(everything)s OR resend_at <= %(now)s)
               ORDER BY resend_at LIMIT %(batch)s FOR UPDATE SKIP LOCKED)
           RETURNING id, priority""",
        lease=LEASE,
        longest=_LONGEST_LEASE,
        everything=queue_was_lost,
        batch=None if queue_was_lost else _RESEND_BATCH,
    )
    for job in sorted(jobs, key=itemgetter("id")):  # The oldest first, or restarts could starve it.
        send(tx, job["id"], job["priority"])
    return len(jobs)


def count_jobs(tx: Transaction) -> tuple[int, int]:
    """How many are pending, and how many are dead letters."""
    counts = tx.one(
        """SELECT count(*) - count(failed_at) AS pending, count(failed_at) AS dead
           FROM jobs WHERE workspace_id = %(workspace_id)s"""
    )
    return counts["pending"], counts["dead"]


def _store(
    tx: Transaction,
    kind: JobKind,
    groups: Iterable[Sequence[UUID | None]],
    priority: Priority,
    delay: int = 0,
    *,
    attempts: int = 0,
) -> list[UUID]:
    shared = {
        "workspace_id": tx.workspace_id,
        "kind": kind,
        "priority": priority,
        "attempts": attempts,
        "created_at": tx.now,
        "resend_at": tx.now + timedelta(seconds=delay) + LEASE,
    }
    jobs = {new_id(): {"target_id": first, "further_targets": further} for first, *further in groups}
    tx.insert("jobs", *(shared | targets | {"id": job_id} for job_id, targets in jobs.items()))
    return list(jobs)
