"""BM25, free of I/O."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

K1 = 1.2
B = 0.75


def rarity(documents: int, holding_term: int) -> float:
    return math.log(1 + (max(documents - holding_term, 0) + 0.5) / (holding_term + 0.5))


@dataclass(frozen=True)
class KeywordQuery:
    """A query's terms, weighed against one namespace."""

    weights: Mapping[str, float]
    """The rarity of each term that some memory holds."""
    total_weight: float
    """The same summed over all the query's terms, those that no memory holds included."""
    mean_length: float

    def score(self, frequencies: Mapping[str, int], length: int) -> float:
        """From 0 to 1, and alike from query to query: it grows with the share of the query that matched."""
        if not frequencies:
            return 0.0
        damping = K1 * (1 - B + B * length / self.mean_length)
        bm25 = sum(self.weights[term] * n * (K1 + 1) / (n + damping) for term, n in frequencies.items())
        # Holding each term once, at the mean length, makes the ratio 1 and the score 0.86.
        return 1 - math.exp(-2 * bm25 / self.total_weight)
