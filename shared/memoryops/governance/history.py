"""The operation history: the ledger as a list of what was done, how fast, and whether it worked."""

from datetime import timedelta

from pydantic import Field
from pydantic_core import to_json

from memoryops.core.audit import Audit
from memoryops.core.caller import Caller, Reach
from memoryops.core.fields import Caption, Label, Metadata, Moment, Namespace, Tags
from memoryops.core.operation import Audited, operation
from memoryops.core.paging import Page
from memoryops.core.schema import Request
from memoryops.core.transaction import Transaction
from memoryops.domain.refs import MemoryId
from memoryops.governance import history_queries
from memoryops.governance.history_queries import HistoryEntry, HistoryFilter, HistoryRequest, HistoryStats
from memoryops.ledger.entries import REPORTED, Subject, Verb
from memoryops.platform.errors import InvalidRequest
from memoryops.platform.ids import new_id

_MAX_METADATA_BYTES = 16_000
_CLOCK_SKEW = timedelta(minutes=5)


class Report(Request):
    operation: Verb
    name: Caption | None = None
    namespace: Namespace | None = None
    memory_id: MemoryId | None = None
    user_id: Label | None = None
    session_id: Label | None = Field(None, description="The default is the X-Session-ID header.")
    tags: Tags = []
    metadata: Metadata = {}
    success: bool | None = Field(None, description="The default is true, unless there is an error.")
    error: Caption | None = None
    duration_ms: float = Field(0, ge=0, le=1e9)
    timestamp: Moment | None = Field(None, description="The default is now.")


class _Ledger:
    entries_about = "entries_about(ARRAY[%(memory_id)s::uuid])"

    def __init__(self, tx: Transaction) -> None:
        self.rows = tx.rows


@operation("history.list", "SEARCH", role="admin")
def list_history(tx: Transaction, request: HistoryRequest) -> Page[HistoryEntry]:
    """List operations, failed ones included."""
    return history_queries.page(_Ledger(tx), request)


@operation("history.stats", "RETRIEVE", role="admin")
def stats(tx: Transaction, request: HistoryFilter) -> HistoryStats:
    """Count operations, with their success rate and latency."""
    return history_queries.stats(_Ledger(tx), request)


@operation("history.record", "ADD", role="writer")
def record(tx: Transaction, caller: Caller, request: Report) -> Audited[HistoryEntry]:
    """Record an operation of the client's own. It is marked as reported, and sealed like any other."""
    if request.success and request.error:
        raise InvalidRequest("error: cannot go with success")
    if request.timestamp and request.timestamp > tx.now + _CLOCK_SKEW:
        raise InvalidRequest("timestamp: must not be in the future")
    if len(to_json(request.metadata)) > _MAX_METADATA_BYTES:
        raise InvalidRequest(f"metadata: must be at most {_MAX_METADATA_BYTES:,} bytes")
    reach = caller.confine(Reach(request.namespace, user_id=request.user_id))
    target = "memory" if request.memory_id else None
    reported = {
        "id": new_id(),
        "action": REPORTED,
        "verb": request.operation,
        "name": request.name or request.operation.lower(),
        "session_id": request.session_id or caller.origin.session_id,
        "error": "client_error" if request.error or request.success is False else None,
        "message": request.error,
        "duration_ms": round(request.duration_ms, 3),
        "occurred_at": request.timestamp or tx.now,
    }
    subject = Subject(
        target,
        request.memory_id,
        {},
        reach.namespace,
        reach.user_id,
        request.metadata,
        request.tags,
        reported,
    )
    return HistoryEntry.of(Audit(caller, REPORTED, request.operation).entry(tx, subject).row), subject
