"""The one scorer, free of I/O."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from memoryops.core.caller import Reach
from memoryops.retrieval.cues import Cues
from memoryops.retrieval.models import Fusion, ScoreBreakdown

RRF_K = 60

_SEMANTIC_SHARE = 0.5
# An answer is often the reply to the message that matches. These are the shares that a memory gets of how
# far the one before it, the one after it and its thread's best stand out from the run of candidates.
_FROM_PREVIOUS, _FROM_NEXT, _FROM_THREAD = 0.5, 0.4, 0.4
_THREAD_SEEDS = 20
_RUN_OF_CANDIDATES = 50
_EXACT_BONUS = 1.0
_ACTOR_BOOST = 0.3
_TIME_BOOST = 0.5

_RECENCY_HALF_LIFE = timedelta(days=30)
_SOURCE_AUTHORITY = {"github": 0.9}
_OTHER_AUTHORITY = 0.7
_TYPE_WEIGHT = {"semantic": 1.0, "episodic": 0.7}
_SCOPE_WEIGHT = {"agent_id": 4, "user_id": 2, "repo": 1}

# They settle near-ties and cannot outvote relevance: together they are a tenth of a score.
_TIE_BREAKERS = {
    "importance": 0.035,
    "recency": 0.02,
    "scope": 0.02,
    "source_authority": 0.015,
    "memory_type_weight": 0.01,
}
_RELEVANCE_ALONE = 1 - sum(_TIE_BREAKERS.values())


@dataclass(frozen=True, kw_only=True)
class Candidate:
    id: UUID
    cosine: float | None
    """None if the vector leg did not run, or the memory is not embedded yet."""
    keyword: float | None
    """None if the keyword leg did not run."""
    matched_terms: frozenset[str] = frozenset()
    actor: str | None = None
    thread: str | None = None
    importance_score: float
    occurred_at: datetime
    source: str
    memory_type: str
    scope: Reach


@dataclass(frozen=True)
class Scored:
    candidate: Candidate
    score: float
    breakdown: ScoreBreakdown

    @property
    def id(self) -> UUID:
        return self.candidate.id


@dataclass(frozen=True)
class Scorer:
    fusion: Fusion
    cues: Cues
    asked: Reach
    reference_time: datetime

    def rank(
        self, candidates: Sequence[Candidate], adjacent: Iterable[tuple[UUID, UUID]] = ()
    ) -> list[Scored]:
        relevance = dict(zip((each.id for each in candidates), self._fuse(candidates), strict=True))
        support = _thread_support(candidates, relevance, adjacent)
        scored = [self._score(each, relevance[each.id], support[each.id]) for each in candidates]
        return sorted(scored, key=lambda hit: (hit.score, hit.breakdown.scope, hit.id), reverse=True)

    def _fuse(self, candidates: Sequence[Candidate]) -> list[float]:
        weighted = [_weighted(candidate) for candidate in candidates]
        if self.fusion == "weighted":
            return weighted
        # Ranks set the order, and the nth takes the nth best evidence, so min_score still means something.
        fused = _reciprocal_ranks(candidates)
        by_rank = dict(zip(sorted(fused), sorted(weighted), strict=True))
        return [by_rank[value] for value in fused]

    def _score(self, candidate: Candidate, relevance: float, thread: float) -> Scored:
        cues, scope = self.cues, candidate.scope
        shared = (name for name in _SCOPE_WEIGHT if getattr(self.asked, name) and getattr(scope, name))
        signals = {
            "semantic_similarity": _unit(candidate.cosine),
            "keyword": _unit(candidate.keyword),
            "relevance": relevance,
            "thread": thread,
            "exact": cues.exactness(candidate.matched_terms),
            "actor": float(cues.names(candidate.actor)),
            "time": cues.period.closeness(candidate.occurred_at) if cues.period else 0.0,
            "importance": candidate.importance_score,
            "recency": 0.5 ** (abs(self.reference_time - candidate.occurred_at) / _RECENCY_HALF_LIFE),
            "scope": sum(_SCOPE_WEIGHT[name] for name in shared) / sum(_SCOPE_WEIGHT.values()),
            "source_authority": _SOURCE_AUTHORITY.get(candidate.source, _OTHER_AUTHORITY),
            "memory_type_weight": _TYPE_WEIGHT[candidate.memory_type],
        }
        strength = (
            (relevance + thread + _EXACT_BONUS * signals["exact"])
            * (1 + _ACTOR_BOOST * signals["actor"])
            * (1 + _TIME_BOOST * signals["time"])
            * (_RELEVANCE_ALONE + sum(weight * signals[name] for name, weight in _TIE_BREAKERS.items()))
        )
        breakdown = ScoreBreakdown(**{name: round(value, 4) for name, value in signals.items()})
        # Leaves a weak score nearly as it is, and keeps a strong one under 1.
        return Scored(candidate, round(math.tanh(strength), 6), breakdown)


def thread_seeds(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates whose neighbours are worth looking at."""
    return [each for each in heapq.nlargest(_THREAD_SEEDS, candidates, key=_weighted) if each.thread]


def _thread_support(
    candidates: Sequence[Candidate], relevance: dict[UUID, float], adjacent: Iterable[tuple[UUID, UUID]]
) -> dict[UUID, float]:
    ordinary = min(heapq.nlargest(_RUN_OF_CANDIDATES, relevance.values()), default=0)
    standing = defaultdict(float, {key: max(value - ordinary, 0) for key, value in relevance.items()})
    # A memory with no thread is a thread of its own, and so is at no disadvantage.
    best: defaultdict[object, float] = defaultdict(float)
    for each in candidates:
        best[each.thread or each.id] = max(best[each.thread or each.id], standing[each.id])
    support = defaultdict(
        float, {each.id: _FROM_THREAD * best[each.thread or each.id] for each in candidates}
    )
    for earlier, later in set(adjacent):
        support[later] += _FROM_PREVIOUS * standing[earlier]
        support[earlier] += _FROM_NEXT * standing[later]
    return {key: min(value, 1.0) for key, value in support.items()}


def _reciprocal_ranks(candidates: Sequence[Candidate]) -> list[float]:
    fused = [0.0] * len(candidates)
    for evidence in ([each.cosine for each in candidates], [each.keyword for each in candidates]):
        ranked = sorted(filter(None, evidence), reverse=True)
        for position, value in enumerate(evidence):
            if value:
                fused[position] += 1 / (RRF_K + 1 + ranked.index(value))
    return fused


def _weighted(candidate: Candidate) -> float:
    semantic, keyword = _unit(candidate.cosine), _unit(candidate.keyword)
    if candidate.cosine is None or candidate.keyword is None:
        return max(semantic, keyword)
    return _SEMANTIC_SHARE * semantic + (1 - _SEMANTIC_SHARE) * keyword


def _unit(value: float | None) -> float:
    return min(max(value or 0.0, 0.0), 1.0)
