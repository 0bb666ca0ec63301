"""How good one ranking is, and many together."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    case: str
    query: str
    relevant: frozenset[str]
    ranking: Sequence[str]
    """Distinct keys or threads, best first, as many as count."""
    cutoff: int
    latency_ms: float

    @property
    def missed(self) -> list[str]:
        return sorted(self.relevant - set(self.ranking))

    @property
    def recall(self) -> float:
        return 1 - len(self.missed) / len(self.relevant)

    @property
    def reciprocal_rank(self) -> float:
        return 1 / min(self._places, default=math.inf)

    @property
    def ndcg(self) -> float:
        ideal = range(1, min(len(self.relevant), self.cutoff) + 1)
        return _gain(self._places) / _gain(ideal)

    @property
    def _places(self) -> list[int]:
        return [place for place, label in enumerate(self.ranking, start=1) if label in self.relevant]


def summarise(outcomes: Sequence[Outcome]) -> dict[str, float]:
    latencies = sorted(outcome.latency_ms for outcome in outcomes)
    return {
        "queries": len(outcomes),
        "recall": statistics.fmean(outcome.recall for outcome in outcomes),
        "all": statistics.fmean(not outcome.missed for outcome in outcomes),
        "mrr": statistics.fmean(outcome.reciprocal_rank for outcome in outcomes),
        "ndcg": statistics.fmean(outcome.ndcg for outcome in outcomes),
        "p50_ms": statistics.median(latencies),
        "p95_ms": latencies[math.ceil(0.95 * len(latencies)) - 1],
    }


def _gain(places: Sequence[int]) -> float:
    return sum(1 / math.log2(place + 1) for place in places)
