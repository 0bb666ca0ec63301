"""The background work that a workspace has left to do."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from memoryops.core.operation import operation
from memoryops.core.paging import OLDEST_FIRST, Page, PageRequest, fetch_page
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.pipeline.outbox import JobKind
from memoryops.platform.queue import Priority

JobStatus = Literal["queued", "running", "retrying", "failed"]


class JobsRequest(PageRequest):
    status: JobStatus | None = None
    kind: JobKind | None = None


class ListedJob(Reply):
    job_id: UUID
    kind: str
    target_id: UUID | None = Field(description="What it works on, or how far it has come.")
    priority: Priority
    status: JobStatus = Field(description="A failed job is a dead letter. A finished one is not listed.")
    attempts: int
    error: str | None
    created_at: datetime


@operation("job.list", "SEARCH", role="admin")
def list_jobs(tx: Transaction, request: JobsRequest) -> Page[ListedJob]:
    """List the unfinished jobs, the oldest first."""
    rows, cursor = fetch_page(
        tx,
        request,
        OLDEST_FIRST,
        """SELECT *, id AS job_id FROM jobs, LATERAL (
               SELECT CASE WHEN failed_at IS NOT NULL THEN 'failed' WHEN error IS NOT NULL THEN 'retrying'
                           WHEN attempts > 0 THEN 'running' ELSE 'queued' END AS status) derived
           WHERE workspace_id = %(workspace_id)s
             AND status = coalesce(%(status)s, status) AND kind = coalesce(%(kind)s, kind)""",
        status=request.status,
        kind=request.kind,
    )
    return Page[ListedJob](items=[ListedJob(**row) for row in rows], next_cursor=cursor)
