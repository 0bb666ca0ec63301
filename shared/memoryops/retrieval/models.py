"""What search and retrieve take, and the explanations that they give."""

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Literal
from uuid import UUID

from pydantic import ConfigDict, Field, create_model

from memoryops.core.fields import Moment, QueryText, Share, UpperMoment
from memoryops.core.schema import Reply
from memoryops.domain.visibility import AllUsers, Filters
from memoryops.memories.models import ScopedRead
from memoryops.retrieval.contest import Fusion
from memoryops.retrieval.signals import SIGNALS

Mode = Literal["hybrid", "keyword", "vector"]
Leg = Literal["keyword", "vector"]
Step = Leg | Literal["rerank"]
Exclusion = Literal["below_min_score", "duplicate", "token_budget", "limit", "no_longer_visible"]

# A signal is shown and stored in whole points, of which this many make 1.
POINTS = 10_000


class SearchRequest(ScopedRead):
    query: QueryText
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


class _Breakdown(Reply):
    # A stored trace has the signals of the version that made it.
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, float] = Field(init=False)


if TYPE_CHECKING:
    ScoreBreakdown = _Breakdown
else:
    ScoreBreakdown = create_model(
        "ScoreBreakdown",
        __base__=_Breakdown,
        __doc__="The signals behind a score. Each is from 0 to 1, unless stated.",
        **{name: (float, Field(0, description=signal.description)) for name, signal in SIGNALS.items()},
    )


def in_points(values: Iterable[float]) -> list[int]:
    return [round(value * POINTS) for value in values]


def breakdown(names: Iterable[str], points: Iterable[int]) -> ScoreBreakdown:
    return ScoreBreakdown(**{name: value / POINTS for name, value in zip(names, points, strict=True)})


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
