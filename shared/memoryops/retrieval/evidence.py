"""Reads from PostgreSQL all that the scorer needs to know of some memories, whichever index named them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.platform.models.embedder import Vector
from memoryops.platform.session import Prepared, id_array
from memoryops.retrieval.cues import Cues
from memoryops.retrieval.scoring import Candidate
from memoryops.search import keywords, vectors
from memoryops.search.bm25 import KeywordQuery
from memoryops.search.visibility import MEMORIES_BY_IDS, Visibility


class Finding(NamedTuple):
    """A candidate whose terms are not weighed yet."""

    frequencies: dict[str, int]
    length: int
    id: UUID
    cosine: float | None
    details: Sequence[Any]


def weighed(findings: Iterable[Finding], query: KeywordQuery | None) -> list[Candidate]:
    return [
        Candidate(query and query.score(held, length), held.keys(), memory_id, cosine, *details)
        for held, length, memory_id, cosine, details in findings
        # An index may nominate what does not match at all: a stale document, or an unconfirmed row.
        if held or cosine is not None
    ]


@dataclass(frozen=True)
class Evidence:
    tx: Transaction
    visibility: Visibility
    cues: Cues
    terms: list[str]
    vector: Vector | None
    """None if the vector leg did not run."""

    def of(self, ids: Collection[UUID]) -> list[Finding]:
        if not ids:
            return []
        rows = self.tx.tuples(
            Prepared(
                f"""SELECT {keywords.COUNTS_OF_M}, m.id, {vectors.COSINE_OF_M if self.vector else "NULL"},
                           m.importance_score, m.occurred_at, m.source, m.memory_type, m.actor, m.thread,
                           m.agent_id IS NOT NULL, m.user_id IS NOT NULL, m.repo IS NOT NULL,
                           array_remove(m.entity_keys, lower(m.actor)) && %(entities_named)s::text[]
                    FROM {MEMORIES_BY_IDS} WHERE {self.visibility.where}"""
            ),
            ids=id_array(ids),
            terms=self.terms,
            entities_named=self.cues.entity_keys,
            **vectors.bound(self.tx, self.vector or []),
            **self.visibility.values,
        )
        return [self._finding(*row) for row in rows]

    def _finding(
        self, counts: list[int] | None, memory_id: UUID, cosine: float | None, *details: Any
    ) -> Finding:
        length, *frequencies = counts or [0]
        held = {term: count for term, count in zip(self.terms, frequencies, strict=False) if count}
        return Finding(held, length, memory_id, cosine, details)
