"""Rebuilding a workspace's search index from PostgreSQL, while it serves."""

from pydantic import Field

from memoryops.core.caller import Caller
from memoryops.core.operation import operation
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.memories.embedding import UNEMBEDDED
from memoryops.pipeline.outbox import enqueue, is_pending
from memoryops.platform.errors import Conflict
from memoryops.search.opensearch import sync


class ReindexRequest(Request):
    dry_run: bool = False


class Reindex(Reply):
    memories: int = Field(description="How many the index will hold.")
    unembedded: int = Field(
        description="How many of them have no vectors of the current model, and will get them."
    )
    continues_as_jobs: bool = Field(description="The pass is done when the workspace's `pending_jobs` is 0.")


@operation("workspace.reindex", "UPDATE", role="admin")
def reindex(tx: Transaction, caller: Caller, request: ReindexRequest) -> Reindex:
    """Embed what lacks vectors and, with OpenSearch, build a new index and switch to it."""
    counts = tx.one(
        f"""SELECT count(*) AS memories, count(*) FILTER (WHERE {UNEMBEDDED}) AS unembedded
            FROM memories m WHERE workspace_id = %(workspace_id)s AND deleted_at IS NULL""",
        model=tx.services.embedder.model,
    )
    if not request.dry_run:
        tx.lock("reindex")
        if is_pending(tx, "embed_workspace") or sync.is_rebuilding(tx):
            raise Conflict("This workspace is already being reindexed.")
        enqueue(tx, "embed_workspace", [None], "bulk")
        sync.start_rebuild(tx)
    tx.subject = Subject("workspace", tx.workspace_id, diff={"dry_run": request.dry_run})
    return Reindex(**counts, continues_as_jobs=not request.dry_run)
