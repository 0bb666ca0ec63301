"""Stored traces: what a query considered, and what became of each candidate."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Self
from uuid import UUID

from pydantic_core import from_json, to_json

from memoryops.core.caller import Caller, NamespacedReach
from memoryops.core.fields import Id
from memoryops.core.operation import operation
from memoryops.core.policy import PERMITTED, PurposeRequest
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.memories import store
from memoryops.memories.models import PREVIEW_CHARACTERS, versions_of
from memoryops.platform.errors import NotFound
from memoryops.platform.session import Prepared, Row
from memoryops.retrieval.models import Exclusion, ScoreBreakdown, Trace, TracedCandidate, TraceSummary
from memoryops.retrieval.scoring import Scored, Signals, in_points
from memoryops.search.visibility import MEMORIES_BY_IDS, Visibility

KEPT_FOR = timedelta(days=30)


class TraceRequest(PurposeRequest):
    query_id: Id
    include_content: bool = False


@dataclass(frozen=True)
class StoredTrace:
    summary: TraceSummary
    candidates: str
    """JSON: the signals' names, and a row for each candidate. Few traces are ever read, so it is terse."""

    @classmethod
    def of(
        cls,
        summary: TraceSummary,
        hits: Iterable[Scored],
        excluded: Mapping[UUID, Exclusion],
        duplicate_of: Mapping[UUID, UUID],
    ) -> Self:
        rows = [
            (hit.id, hit.score, in_points(hit.signals), excluded.get(hit.id), duplicate_of.get(hit.id))
            for hit in hits
        ]
        return cls(summary, to_json([Signals._fields, rows]).decode())

    def in_full(self) -> Trace:
        names, rows = from_json(self.candidates)
        candidates = [
            TracedCandidate(
                memory_id=memory_id,
                score=score,
                score_breakdown=ScoreBreakdown.of(names, points),
                included=exclusion is None,
                exclusion_reason=exclusion,
                duplicate_of=duplicate_of,
            )
            for memory_id, score, points, exclusion, duplicate_of in rows
        ]
        return Trace(**dict(self.summary), candidates=candidates)


def keep(tx: Transaction, trace: StoredTrace, reach: NamespacedReach) -> None:
    tx.execute(
        Prepared(
            """INSERT INTO retrieval_traces
               VALUES (%(query_id)s, %(workspace_id)s, %(namespace)s, %(agent_id)s, %(user_id)s, %(summary)s,
                       %(expires_at)s, %(candidates)s)"""
        ),
        **reach.columns,
        query_id=trace.summary.query_id,
        summary=trace.summary.model_dump_json(),
        expires_at=tx.now + KEPT_FOR,
        candidates=trace.candidates,
    )


def find(tx: Transaction, caller: Caller, query_id: UUID) -> Row:
    row = tx.first(
        """SELECT * FROM retrieval_traces
           WHERE workspace_id = %(workspace_id)s AND query_id = %(query_id)s AND expires_at > %(now)s""",
        query_id=query_id,
    )
    # A bound key sees only queries that were at least as narrow as itself.
    if row is None or any(bound not in (None, row.get(name)) for name, bound in caller.reach.columns.items()):
        raise NotFound("trace")
    return row


@operation("retrieval.trace", "RETRIEVE", role="reader")
def get(tx: Transaction, caller: Caller, request: TraceRequest) -> Trace:
    """Get the trace of a search or retrieval of the last 30 days."""
    row = find(tx, caller, request.query_id)
    tx.subject = Subject("query", request.query_id, namespace=row["namespace"])
    if row["candidates"] is None:  # Before schema version 4, they were inside it.
        trace = Trace.model_validate_json(row["trace"])
    else:
        trace = StoredTrace(TraceSummary.model_validate_json(row["trace"]), row["candidates"]).in_full()
    ids = [each.memory_id for each in trace.candidates]
    denied = set(tx.column(f"SELECT id FROM {MEMORIES_BY_IDS} WHERE NOT {PERMITTED}", ids=ids))
    candidates = [each for each in trace.candidates if each.memory_id not in denied]
    if request.include_content:
        memories = store.load(tx, ids, Visibility(caller.reach, superseded=True))
        texts = {each.id: each.content[:PREVIEW_CHARACTERS] for each in memories}
        candidates = [each.model_copy(update={"content": texts.get(each.memory_id)}) for each in candidates]
        tx.subject = replace(tx.subject, versions=versions_of(memories))
    return trace.model_copy(update={"candidates": candidates})


def expire(tx: Transaction) -> None:
    tx.execute("DELETE FROM retrieval_traces WHERE workspace_id = %(workspace_id)s AND expires_at <= %(now)s")
