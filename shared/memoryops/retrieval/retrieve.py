"""Retrieve: a context that fits a token budget, with the reason for each memory in it."""

from collections.abc import Mapping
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
from memoryops.retrieval.inquiry import Inquiry, inquire
from memoryops.retrieval.models import RetrieveRequest, ScoreBreakdown, Step, Trace
from memoryops.retrieval.packing import Packer
from memoryops.retrieval.reasons import Reasons
from memoryops.retrieval.standing import SOUND, Standing
from memoryops.search import vectors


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


@operation("retrieval.retrieve", "RETRIEVE", role="reader")
def retrieve(tx: Transaction, caller: Caller, request: RetrieveRequest) -> RetrieveReply:
    """Get a prompt-ready context for a query, within a token budget."""
    with telemetry.timed("RetrievalDuration"):
        inquiry = inquire(tx, caller, request)
        eligible = inquiry.load(inquiry.eligible)
        standings = inquiry.standings(eligible)
        packing = _packer(tx, caller, request, inquiry, standings).pack(eligible)
        context = packing.context
        total_tokens = tx.services.count_tokens(context)
        returned = [packed.memory for packed in packing.included]
        memories, trace = inquiry.conclude(
            returned, packing.excluded, packing.duplicate_of, request.token_budget, total_tokens
        )
        reasons = Reasons(request.query)

        def explained(memory: Memory, text: str) -> RetrievedMemory:
            hit, truncated = inquiry.hits[memory.id], text != memory.content
            return RetrievedMemory(
                **dict(memory),
                **dict(standings.get(memory.id, SOUND)),
                score=hit.score,
                score_breakdown=hit.breakdown,
                why_retrieved=reasons.why(hit),
                excerpt=text if truncated else excerpt(text, inquiry.term_weights),
                truncated=truncated,
                policy=inquiry.policy.decision(memory.governance),
            )

        return RetrieveReply(
            query_id=trace.summary.query_id,
            memories=[
                explained(m, packed.text) for m, packed in zip(memories, packing.included, strict=True)
            ],
            context=context,
            total_tokens=total_tokens,
            over_budget=list(packing.excluded.values()).count("token_budget"),
            degraded=inquiry.degraded,
            trace=trace.in_full() if request.include_trace else None,
        )


def _packer(
    tx: Transaction,
    caller: Caller,
    request: RetrieveRequest,
    inquiry: Inquiry,
    standings: Mapping[UUID, Standing],
) -> Packer:
    try:
        with tx.attempt():
            close_pairs = vectors.close_pairs(tx, inquiry.eligible, caller.config.dedup_cosine_threshold)
    except Exception as error:
        telemetry.log_failure("Only identical texts count as duplicates, since vectors cannot be read", error)
        close_pairs = {}
    return Packer(
        budget=request.token_budget,
        limit=request.limit,
        count_tokens=tx.services.count_tokens,
        close_pairs=close_pairs,
        term_weights=inquiry.term_weights,
        remarks={memory_id: list(each.remarks()) for memory_id, each in standings.items()},
    )
