"""Removes a deleted workspace's data, in batches that fit a function's time."""

from memoryops.core.transaction import Transaction
from memoryops.pipeline.runner import Continue, Job
from memoryops.search.opensearch import sync
from memoryops.workspaces.store import find_workspace

BATCH = 2000

# The large tables, and those with no foreign key. The rest go with the workspace's own row.
_TABLES = ("postings", "memories", "raw_events", "retrieval_traces", "ledger_details", "request_counts")


def purge_workspace(tx: Transaction, job: Job) -> Continue | None:
    if find_workspace(tx) is not None:
        return None
    for table in _TABLES:
        batch = f"SELECT ctid FROM {table} WHERE workspace_id = %(workspace_id)s LIMIT %(batch)s"
        if tx.execute(f"DELETE FROM {table} WHERE ctid = ANY(ARRAY({batch}))", batch=BATCH) == BATCH:
            return Continue()
    sync.drop(tx)
    tx.execute("DELETE FROM workspaces WHERE workspace_id = %(workspace_id)s")
    return None
