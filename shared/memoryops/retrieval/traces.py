"""Stored traces: what a query considered, and what became of each candidate."""

from datetime import timedelta

from memoryops.core.caller import Caller, NamespacedReach
from memoryops.core.fields import Id
from memoryops.core.operation import operation
from memoryops.core.schema import Request
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.platform.errors import NotFound
from memoryops.retrieval.models import Trace

KEPT_FOR = timedelta(days=30)


class TraceRequest(Request):
    query_id: Id


def keep(tx: Transaction, trace: Trace, reach: NamespacedReach) -> None:
    tx.insert(
        "retrieval_traces",
        {
            "query_id": trace.query_id,
            "workspace_id": tx.workspace_id,
            "namespace": reach.namespace,
            "agent_id": reach.agent_id,
            "user_id": reach.user_id,
            "trace": trace.model_dump_json(),
            "expires_at": tx.now + KEPT_FOR,
        },
    )


@operation("retrieval.trace", "RETRIEVE", role="reader")
def get(tx: Transaction, caller: Caller, request: TraceRequest) -> Trace:
    """Get the trace of a search or retrieval of the last 30 days."""
    row = tx.first(
        """SELECT * FROM retrieval_traces
           WHERE workspace_id = %(workspace_id)s AND query_id = %(query_id)s AND expires_at > %(now)s""",
        query_id=request.query_id,
    )
    # A bound key sees only queries that were at least as narrow as itself.
    if row is None or any(bound not in (None, row.get(name)) for name, bound in vars(caller.reach).items()):
        raise NotFound("trace")
    tx.subject = Subject("query", request.query_id, namespace=row["namespace"])
    return Trace.model_validate_json(row["trace"])


def expire(tx: Transaction) -> None:
    tx.execute("DELETE FROM retrieval_traces WHERE workspace_id = %(workspace_id)s AND expires_at <= %(now)s")
