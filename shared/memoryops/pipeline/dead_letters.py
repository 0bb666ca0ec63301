"""Jobs that used up their retries. They are listed from the table, since SQS cannot list messages."""

from datetime import datetime, timedelta
from uuid import UUID

from pydantic import Field

from memoryops.core.fields import Id
from memoryops.core.operation import Audited, operation
from memoryops.core.paging import NEWEST_FIRST, Page, PageRequest, fetch_page
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.pipeline import outbox
from memoryops.pipeline.outbox import THIS_JOB
from memoryops.platform.errors import NotFound

KEPT_FOR = timedelta(days=7)


class DeadLetter(Reply):
    job_id: UUID
    kind: str
    target_id: UUID | None = Field(description="The memory or raw event that the job was for.")
    attempts: int
    error: str
    created_at: datetime
    failed_at: datetime
    expires_at: datetime


class DeadLetterRequest(Request):
    job_id: Id


class Requeued(Reply):
    job_id: UUID


@operation("dlq.list", "SEARCH", role="admin")
def list_dead_letters(tx: Transaction, request: PageRequest) -> Page[DeadLetter]:
    """List the jobs that failed for good."""
    rows, cursor = fetch_page(
        tx,
        request,
        NEWEST_FIRST,
        """SELECT *, id AS job_id, failed_at + %(kept_for)s AS expires_at FROM jobs
           WHERE workspace_id = %(workspace_id)s AND failed_at IS NOT NULL""",
        kept_for=KEPT_FOR,
    )
    return Page[DeadLetter](items=[DeadLetter(**row) for row in rows], next_cursor=cursor)


@operation("dlq.retry", "UPDATE", role="admin")
def retry(tx: Transaction, request: DeadLetterRequest) -> Audited[Requeued]:
    """Run a dead letter's job again, with its retries restored."""
    job = tx.first(
        f"""UPDATE jobs SET failed_at = NULL, attempts = 0, error = NULL, resend_at = %(now)s + %(lease)s
            WHERE {THIS_JOB} AND failed_at IS NOT NULL RETURNING priority""",
        job_id=request.job_id,
        lease=outbox.LEASE,
    )
    if job is None:
        raise NotFound("dead letter")
    outbox.send(tx, request.job_id, job["priority"])
    return Requeued(job_id=request.job_id), Subject("job", request.job_id)


@operation("dlq.discard", "DELETE", role="admin")
def discard(tx: Transaction, request: DeadLetterRequest) -> Audited[None]:
    """Discard a dead letter. Its memory or raw event stays."""
    if not tx.execute(f"DELETE FROM jobs WHERE {THIS_JOB} AND failed_at IS NOT NULL", job_id=request.job_id):
        raise NotFound("dead letter")
    return None, Subject("job", request.job_id)


def expire(tx: Transaction) -> None:
    kinds = tx.column(
        "DELETE FROM jobs WHERE workspace_id = %(workspace_id)s AND failed_at < %(cutoff)s RETURNING kind",
        cutoff=tx.now - KEPT_FOR,
    )
    # Or the memory would lack its vectors for good, with nothing left to say so.
    if {"embed_memory", "embed_workspace"} & set(kinds):
        outbox.ensure_job(tx, "embed_workspace", "bulk")
    # Or the event would stay unread.
    if {"interpret_event", "read_unread_events"} & set(kinds):
        outbox.ensure_job(tx, "read_unread_events", "bulk")
