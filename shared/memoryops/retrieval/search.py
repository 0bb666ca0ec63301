"""Search: ranked memories."""

from uuid import UUID

from pydantic import Field

from memoryops.core.caller import Caller
from memoryops.core.operation import operation
from memoryops.core.policy import Decision
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.memories.models import Memory
from memoryops.platform import telemetry
from memoryops.retrieval.excerpts import excerpt
from memoryops.retrieval.inquiry import inquire
from memoryops.retrieval.models import SearchRequest, Step
from memoryops.retrieval.standing import SOUND, Standing


class SearchResult(Standing):
    memory: Memory
    score: float
    rank: int
    excerpt: str
    policy: Decision


class SearchReply(Reply):
    query_id: UUID
    results: list[SearchResult]
    total: int = Field(description="The number of results.")
    degraded: list[Step] = Field(description="The legs, or the reranker, that could not run.")


@operation("retrieval.search", "SEARCH", role="reader", bucket="memory")
def search(tx: Transaction, caller: Caller, request: SearchRequest) -> SearchReply:
    """Find memories by keyword, by meaning, or both."""
    with telemetry.timed("RetrievalDuration"):
        inquiry = inquire(tx, caller, request)
        eligible = inquiry.eligible
        best = inquiry.load(eligible[: request.limit])
        memories, trace = inquiry.conclude(best, dict.fromkeys(eligible[request.limit :], "limit"))
        standings = inquiry.standings(memories)
        results = [
            SearchResult(
                **dict(standings.get(memory.id, SOUND)),
                memory=memory,
                score=inquiry.hits[memory.id].score,
                rank=place,
                policy=inquiry.policy.decision(memory.governance),
                excerpt=excerpt(memory.content, inquiry.term_weights),
            )
            for place, memory in enumerate(memories, start=1)
        ]
        return SearchReply(
            query_id=trace.summary.query_id, results=results, total=len(results), degraded=inquiry.degraded
        )
