"""Reads a workspace's raw events again, as today's parsers, filters and tag rules would."""

from uuid import UUID

from pydantic import Field

from memoryops.core.operation import Audited, operation
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.pipeline.outbox import enqueue, enqueue_groups, in_groups, is_pending
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform.errors import Conflict

BATCH = 2000


class ReplayRequest(Request):
    dry_run: bool = False


class Replay(Reply):
    events: int
    continues_as_jobs: bool = Field(description="The pass is done when the workspace's `pending_jobs` is 0.")


@operation("workspace.replay", "UPDATE", role="admin")
def replay(tx: Transaction, request: ReplayRequest) -> Audited[Replay]:
    """Read every raw event again. What now reads differently gets a new version, and nothing is doubled."""
    (events,) = tx.column("SELECT count(*) FROM raw_events WHERE workspace_id = %(workspace_id)s")
    if not request.dry_run:
        tx.lock("replay")
        if is_pending(tx, "replay_events"):
            raise Conflict("This workspace's events are already being replayed.")
        enqueue(tx, "replay_events", [None], "bulk")
    subject = Subject("workspace", tx.workspace_id, diff={"dry_run": request.dry_run})
    return Replay(events=events, continues_as_jobs=not request.dry_run), subject


def replay_events(tx: Transaction, job: Job) -> Continue | None:
    ids = tx.column(
        """SELECT id FROM raw_events WHERE workspace_id = %(workspace_id)s AND id > %(after)s
           ORDER BY id LIMIT %(batch)s""",
        after=job.target_id or UUID(int=0),
        batch=BATCH,
    )
    enqueue_groups(tx, "reinterpret_event", in_groups(ids), "bulk")
    return Continue(ids[-1]) if len(ids) == BATCH else None


def read_unread_events(tx: Transaction, job: Job) -> Continue | None:
    """For events whose jobs were lost."""
    ids = tx.column(
        """SELECT id FROM raw_events e WHERE workspace_id = %(workspace_id)s AND id > %(after)s
             AND NOT EXISTS (SELECT FROM event_outcomes WHERE event_id = e.id OFFSET 0)
           ORDER BY id LIMIT %(batch)s""",
        after=job.target_id or UUID(int=0),
        batch=BATCH,
    )
    enqueue_groups(tx, "interpret_event", in_groups(ids), "bulk")
    return Continue(ids[-1]) if len(ids) == BATCH else None
