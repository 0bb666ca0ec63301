"""Rebuilding a workspace's indexes and jobs from its content, while it serves."""

from pydantic import Field

from memoryops.core.models import Models
from memoryops.core.operation import Audited, operation
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.documents import artifacts
from memoryops.ledger.entries import Subject
from memoryops.memories import embedding, enrichment, store
from memoryops.pipeline.outbox import JobKind, ensure_job, is_pending
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform.errors import Conflict
from memoryops.search import keywords
from memoryops.search.opensearch import sync
from memoryops.search.vectors import UNEMBEDDED

BATCH = 500

# Each of these finds its own work.
_CATCHING_UP: tuple[JobKind, ...] = ("reindex", "read_unread_events", "empty_namespaces")


class ReindexRequest(Request):
    dry_run: bool = False


class Reindex(Reply):
    memories: int = Field(description="How many the index will hold.")
    unembedded: int = Field(
        description="How many of them have no vectors of the current model, and will get them."
    )
    continues_as_jobs: bool = Field(description="The pass is done when the workspace's `pending_jobs` is 0.")


@operation("workspace.reindex", "UPDATE", role="admin")
def reindex(tx: Transaction, request: ReindexRequest, models: Models) -> Audited[Reindex]:
    """Rebuild the indexes, and do the work that was lost: unread events, missing vectors and summaries."""
    counts = tx.one(
        f"""SELECT count(*) AS memories, count(*) FILTER (WHERE {UNEMBEDDED}) AS unembedded
            FROM memories m WHERE workspace_id = %(workspace_id)s AND deleted_at IS NULL""",
        model=models.embedder.model,
    )
    if not request.dry_run:
        tx.lock("reindex")
        if is_pending(tx, "reindex") or sync.is_rebuilding(tx):
            raise Conflict("This workspace is already being reindexed.")
        for kind in _CATCHING_UP:
            ensure_job(tx, kind, "bulk")
    subject = Subject("workspace", tx.workspace_id, diff={"dry_run": request.dry_run})
    return Reindex(**counts, continues_as_jobs=not request.dry_run), subject


def rebuild(tx: Transaction, job: Job) -> Continue | None:
    ids = store.next_ids(tx, job.target_id, BATCH)
    store.index_again(tx, store.lock_and_load(tx, ids, store.ANY_STATE))
    embedding.request_missing(tx, ids, job.models.embedder.model)
    enrichment.catch_up(tx, job.models, ids)
    if len(ids) == BATCH:
        return Continue(ids[-1])
    keywords.recount_corpus(tx)
    artifacts.request_missing(tx)
    # Last, since it copies the keyword index.
    sync.start_rebuild(tx)
    return None
