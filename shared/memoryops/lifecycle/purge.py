"""Removes for good what was deleted long enough ago, and a deleted workspace's data."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from memoryops.core.config import WorkspaceConfig
from memoryops.core.policy import HELD
from memoryops.core.transaction import Transaction
from memoryops.ingest import forgetting, spool, tombstones
from memoryops.memories import store
from memoryops.memories.models import versions_of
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

# For a row of `memories m`. What a merge or a citation still needs stays, also while that is itself merged
# or has gone with its namespace, since either can be undone.
UNNEEDED = f"""NOT {HELD} AND NOT EXISTS (
    SELECT FROM links l, LATERAL (SELECT deleted_because FROM memories WHERE id = l.source_id OFFSET 0) citing
    WHERE l.target_id = m.id AND coalesce(citing.deleted_because, 'merged') IN ('merged', 'namespace')
      AND (coalesce(m.deleted_because, 'pruned'), l.relation)
          IN (('merged', 'merged_from'), ('pruned', 'derived_from'))
    OFFSET 0)"""
DUE = f"""m.deleted_at + %(kept_for)s <= %(at)s AND (m.deleted_because <> 'pruned' OR %(purges_pruned)s)
    AND {UNNEEDED}"""


def values(config: WorkspaceConfig, at: datetime) -> dict[str, Any]:
    """What DUE needs."""
    return {
        "at": at,
        "kept_for": timedelta(days=config.purge_after_days),
        "purges_pruned": config.purge_pruned,
    }


def purge_memories(tx: Transaction, config: WorkspaceConfig, ids: Sequence[UUID]) -> dict[UUID, int]:
    """Removes those among these that are due, and returns their versions."""
    # OpenSearch must first have confirmed the deletion, since nothing would be left to tell it.
    confirmed = "m.revision = m.indexed_revision" if tx.services.search else "true"
    query = f"SELECT id FROM memories m WHERE {THESE_MEMORIES} AND {DUE} AND {confirmed}"
    due = store.load(tx, tx.column(query, ids=list(ids), **values(config, tx.now)), store.ANY_STATE)
    if not due:
        return {}
    # What was only pruned, or went with its namespace, may be imported again.
    tombstones.raise_for(
        tx, [each.id for each in due if each.deleted_because in ("request", "expired", "merged")]
    )
    _pass_cause_to_members(tx, [each.id for each in due if each.deleted_because == "namespace"])
    at_source = [each for each in due if each.deleted_because == "source" and each.kind == "event"]
    own_events = forgetting.mark_deleted(tx, at_source)
    tx.execute(f"DELETE FROM memories m WHERE {THESE_MEMORIES}", ids=[each.id for each in due])
    if at_source:
        forgetting.empty(tx, own_events)
        forgetting.sift_later(tx)
    return versions_of(due)


def _pass_cause_to_members(tx: Transaction, merge_ids: list[UUID]) -> None:
    tx.execute(
        """UPDATE memories SET deleted_because = 'namespace' WHERE deleted_because = 'merged' AND id IN (
               SELECT target_id FROM links WHERE source_id = ANY(%(ids)s) AND relation = 'merged_from')""",
        ids=merge_ids,
    )


def purge_documents(tx: Transaction, config: WorkspaceConfig) -> None:
    """With their versions, once their chunks have gone."""
    tx.execute(
        """DELETE FROM documents d WHERE workspace_id = %(workspace_id)s
             AND deleted_at + %(kept_for)s <= %(at)s
             AND NOT EXISTS (SELECT FROM chunks WHERE document_id = d.id)""",
        **values(config, tx.now),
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
