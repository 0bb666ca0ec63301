"""What search and retrieve take, and the explanations that they give."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import Field

from memoryops.core.fields import Moment, Query, Share, UpperMoment
from memoryops.core.schema import Reply
from memoryops.memories.models import ScopedRead
from memoryops.search.visibility import AllUsers, Filters

Mode = Literal["hybrid", "keyword", "vector"]
Fusion = Literal["weighted", "rrf"]
Leg = Literal["keyword", "vector"]
Step = Leg | Literal["rerank"]
Exclusion = Literal["below_min_score", "duplicate", "token_budget", "limit", "no_longer_visible"]

# A signal is shown and stored in whole points, of which this many make 1.
POINTS = 10_000


class SearchRequest(ScopedRead):
    query: Query
    all_users: AllUsers = False
    mode: Mode = "hybrid"
    fusion: Fusion = "weighted"
    limit: int = Field(20, ge=1, le=100)
    filters: Filters = Field(default_factory=Filters)
    as_of: UpperMoment | None = Field(
        None, description="Hides what happened later; shows what was current then."
    )
    reference_time: Moment | None = Field(
        None, description="Recency is measured from here. It hides nothing."
    )
    min_score: Share = Field(0, description="0.4 rejects most off-topic queries, and keeps most real ones.")
    rerank: bool = Field(False, description="Has the configured reranker read the best hits again.")
    record_access: bool = True


class RetrieveRequest(SearchRequest):
    token_budget: int = Field(4096, ge=1, le=1_000_000)
    include_trace: bool = False


class ScoreBreakdown(Reply):
    """From 0 to 1, unless stated. `relevance` fuses the first two, and the last five settle ties."""

    semantic_similarity: float
    keyword: float
    relevance: float
    thread: float
    exact: float
    link: float = 0
    answer: float = 0
    actor: float
    entity: float = 0
    time: float
    rerank: float = 0
    feedback: float = Field(0, description="From -1 to 1.")
    support: float = Field(0, description="From -1 to 1.")
    aside: float = 0
    confidence: float = Field(
        1, description="That the query is about something stored. It scales every score."
    )
    importance: float
    recency: float
    source_authority: float
    memory_type_weight: float
    scope: float

    @classmethod
    def of(cls, names: Sequence[str], points: Sequence[int]) -> Self:
        return cls(**{name: value / POINTS for name, value in zip(names, points, strict=True)})


class TracedCandidate(Reply):
    memory_id: UUID
    score: float
    score_breakdown: ScoreBreakdown
    included: bool
    exclusion_reason: Exclusion | None
    duplicate_of: UUID | None
    content: str | None = Field(
        None, description="With `include_content`: the start of its text, as it is now."
    )


class TraceSummary(Reply):
    query_id: UUID
    created_at: datetime
    query: str
    mode: Mode
    fusion: Fusion
    degraded: list[Step]
    token_budget: int | None
    total_tokens: int | None
    timings: dict[str, float] = Field(description="Milliseconds by step.")


class Trace(TraceSummary):
    candidates: list[TracedCandidate]
