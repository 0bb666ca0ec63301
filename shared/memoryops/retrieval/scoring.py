"""The one scorer, free of I/O."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from memoryops.core.caller import Reach
from memoryops.retrieval.models import Fusion, ScoreBreakdown

RRF_K = 60

_SEMANTIC_SHARE = 0.5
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
    matched_terms: Sequence[str] = ()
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


def rank(
    candidates: Sequence[Candidate], fusion: Fusion, asked: Reach, reference_time: datetime
) -> list[Scored]:
    relevances = [_weighted(candidate) for candidate in candidates]
    if fusion == "rrf":
        # Ranks set the order, and the nth takes the nth best evidence, so min_score still means something.
        fused = _reciprocal_ranks(candidates)
        by_rank = dict(zip(sorted(fused), sorted(relevances), strict=True))
        relevances = [by_rank[value] for value in fused]
    scored = [
        _score(candidate, relevance, asked, reference_time)
        for candidate, relevance in zip(candidates, relevances, strict=True)
    ]
    return sorted(scored, key=lambda hit: (hit.score, hit.breakdown.scope, hit.id), reverse=True)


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


def _score(candidate: Candidate, relevance: float, asked: Reach, reference_time: datetime) -> Scored:
    shared = (name for name in _SCOPE_WEIGHT if getattr(asked, name) and getattr(candidate.scope, name))
    signals = {
        "importance": candidate.importance_score,
        "recency": 0.5 ** (abs(reference_time - candidate.occurred_at) / _RECENCY_HALF_LIFE),
        "scope": sum(_SCOPE_WEIGHT[name] for name in shared) / sum(_SCOPE_WEIGHT.values()),
        "source_authority": _SOURCE_AUTHORITY.get(candidate.source, _OTHER_AUTHORITY),
        "memory_type_weight": _TYPE_WEIGHT[candidate.memory_type],
    }
    score = relevance * (_RELEVANCE_ALONE + sum(_TIE_BREAKERS[name] * signals[name] for name in signals))
    signals |= {
        "semantic_similarity": _unit(candidate.cosine),
        "keyword": _unit(candidate.keyword),
        "relevance": relevance,
    }
    breakdown = ScoreBreakdown(**{name: round(value, 4) for name, value in signals.items()})
    return Scored(candidate, round(score, 6), breakdown)


def _unit(value: float | None) -> float:
    return min(max(value or 0.0, 0.0), 1.0)
