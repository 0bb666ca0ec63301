"""Removes for good what was deleted long enough ago, and a deleted workspace's data."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from memoryops.core.config import WorkspaceConfig
from memoryops.core.policy import HELD
from memoryops.core.transaction import Transaction
from memoryops.ingest import spool, tombstones
from memoryops.memories.store import THESE_MEMORIES
from memoryops.pipeline.runner import Continue, Job
from memoryops.search.opensearch import sync
from memoryops.workspaces.store import find_workspace

BATCH = 2000

# The large tables, and those with no foreign key. The rest go with the workspace's own row.
_TABLES = (
    "postings",
    "memories",
    "documents",
    "raw_events",
    "retrieval_traces",
    "ledger_details",
    "ledger_keys",
    "request_counts",
)

# For a row of `memories m`. A merge that went into another counts as live, since that one can be undone.
# OpenSearch must first have confirmed the deletion, since nothing would be left to tell it.
DUE = f"""m.deleted_at + %(kept_for)s <= %(at)s AND NOT {HELD}
    AND (m.revision = m.indexed_revision OR NOT %(has_opensearch)s)
    AND NOT EXISTS (
        SELECT FROM links l,
             LATERAL (SELECT deleted_because FROM memories WHERE id = l.source_id OFFSET 0) citing
        WHERE l.target_id = m.id AND coalesce(citing.deleted_because, 'merged') = 'merged'
          AND (m.deleted_because, l.relation) IN (('merged', 'merged_from'), ('pruned', 'derived_from'))
        OFFSET 0)"""


def values(tx: Transaction, config: WorkspaceConfig, at: datetime) -> dict[str, Any]:
    """What DUE needs."""
    return {
        "at": at,
        "kept_for": timedelta(days=config.purge_after_days),
        "has_opensearch": tx.services.search is not None,
    }


def purge_memories(tx: Transaction, config: WorkspaceConfig, ids: Sequence[UUID]) -> dict[UUID, int]:
    """Those among these that are due. Returns their versions."""
    query = f"SELECT id, version FROM memories m WHERE {THESE_MEMORIES} AND {DUE}"
    due = dict(tx.tuples(query, ids=list(ids), **values(tx, config, tx.now)))
    if due:
        tombstones.raise_for(tx, list(due))
        tx.execute(f"DELETE FROM memories m WHERE {THESE_MEMORIES}", ids=list(due))
    return due


def purge_documents(tx: Transaction, config: WorkspaceConfig) -> None:
    """With their versions, once their chunks have gone."""
    tx.execute(
        """DELETE FROM documents d WHERE workspace_id = %(workspace_id)s
             AND deleted_at + %(kept_for)s <= %(at)s
             AND NOT EXISTS (SELECT FROM chunks WHERE document_id = d.id)""",
        **values(tx, config, tx.now),
    )


def purge_workspace(tx: Transaction, job: Job) -> Continue | None:
    if find_workspace(tx) is not None:
        return None
    for table in _TABLES:
        batch = f"SELECT ctid FROM {table} WHERE workspace_id = %(workspace_id)s LIMIT %(batch)s"
        if tx.execute(f"DELETE FROM {table} WHERE ctid = ANY(ARRAY({batch}))", batch=BATCH) == BATCH:
            return Continue()
    sync.drop(tx)
    spool.empty_quarantine(tx.services, tx.workspace_id)
    tx.execute("DELETE FROM workspaces WHERE workspace_id = %(workspace_id)s")
    return None
