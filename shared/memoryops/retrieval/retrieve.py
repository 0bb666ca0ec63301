"""Retrieve: a context that fits a token budget, with the reason for each memory in it."""

from uuid import UUID

from pydantic import Field

from memoryops.core.caller import Caller
from memoryops.core.operation import Audited, operation
from memoryops.core.policy import Decision
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.memories.models import Memory
from memoryops.retrieval.excerpts import excerpt
from memoryops.retrieval.inquiry import Inquiry, inquire
from memoryops.retrieval.models import RetrieveRequest, ScoreBreakdown, Step, Trace, breakdown, in_points
from memoryops.retrieval.packing import Packer
from memoryops.retrieval.scoring import Reasons
from memoryops.retrieval.signals import SIGNALS
from memoryops.retrieval.standing import Standing


class RetrievedMemory(Standing, Memory):
    score: float
    score_breakdown: ScoreBreakdown
    why_retrieved: str
    policy: Decision
    excerpt: str
    truncated: bool = Field(description="The context holds only `excerpt`, since the whole did not fit.")


class RetrieveReply(Reply):
    query_id: UUID
    memories: list[RetrievedMemory]
    context: str = Field(description="Ready for a prompt: each memory quoted under its date, source and id.")
    total_tokens: int
    over_budget: int = Field(
        description="How many hits did not fit. With no memories, 0 means none was found."
    )
    degraded: list[Step] = Field(description="The legs, or the reranker, that could not run.")
    trace: Trace | None


@operation("retrieval.retrieve", "RETRIEVE", role="reader", policed="everyone", prepare=inquire)
def retrieve(
    tx: Transaction, caller: Caller, request: RetrieveRequest, prepared: Inquiry
) -> Audited[RetrieveReply]:
    """Get a prompt-ready context for a query, within a token budget."""
    inquiry, reasons = prepared, Reasons(request.query)
    eligible, standings = inquiry.load(inquiry.eligible)
    packing = Packer(
        budget=request.token_budget,
        limit=request.limit,
        count_tokens=tx.count_tokens,
        term_weights=inquiry.term_weights,
        drops_rewordings=caller.config.dedup_cosine_threshold < 1,
        remarks=lambda memory: list(standings.of(memory).remarks()),
    ).pack(eligible)
    returned = [packed.memory for packed in packing.included]
    trace, subject = inquiry.conclude(
        returned, packing.excluded, packing.duplicate_of, request.token_budget, packing.tokens
    )

    def explained(memory: Memory, text: str) -> RetrievedMemory:
        hit, truncated = inquiry.hits[memory.id], text != memory.content
        return RetrievedMemory(
            **inquiry.as_returned(memory),
            **vars(standings.of(memory)),
            score=hit.score,
            score_breakdown=breakdown(SIGNALS, in_points(hit.values)),
            why_retrieved=reasons.why(hit),
            excerpt=text if truncated else excerpt(text, inquiry.term_weights),
            truncated=truncated,
            policy=inquiry.policy.decision(memory.governance),
        )

    reply = RetrieveReply(
        query_id=trace.summary.query_id,
        memories=[explained(packed.memory, packed.text) for packed in packing.included],
        context=packing.context,
        total_tokens=packing.tokens,
        over_budget=list(packing.excluded.values()).count("token_budget"),
        degraded=inquiry.degraded,
        trace=trace.in_full() if request.include_trace else None,
    )
    return reply, subject
