"""Search: ranked memories."""

from uuid import UUID

from pydantic import Field

from memoryops.core.operation import Audited, operation
from memoryops.core.policy import Decision
from memoryops.core.schema import Reply
from memoryops.memories.models import Memory
from memoryops.retrieval.excerpts import excerpt
from memoryops.retrieval.inquiry import Inquiry, inquire
from memoryops.retrieval.models import SearchRequest, Step
from memoryops.retrieval.standing import Standing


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


@operation("retrieval.search", "SEARCH", role="reader", bucket="memory", policed="everyone", prepare=inquire)
def search(request: SearchRequest, prepared: Inquiry) -> Audited[SearchReply]:
    """Find memories by keyword, by meaning, or both."""
    inquiry, eligible = prepared, prepared.eligible
    found, standings = inquiry.load(eligible[: request.limit])
    memories = list(found)
    trace, subject = inquiry.conclude(memories, dict.fromkeys(eligible[request.limit :], "limit"))
    results = [
        SearchResult(
            **vars(standings.of(memory)),
            memory=Memory(**inquiry.as_returned(memory)),
            score=inquiry.hits[memory.id].score,
            rank=place,
            policy=inquiry.policy.decision(memory.governance),
            excerpt=excerpt(memory.content, inquiry.term_weights),
        )
        for place, memory in enumerate(memories, start=1)
    ]
    reply = SearchReply(
        query_id=trace.summary.query_id, results=results, total=len(results), degraded=inquiry.degraded
    )
    return reply, subject
