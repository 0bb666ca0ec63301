"""Reads from PostgreSQL all that the scorer needs to know of some memories, whichever index named them."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.platform.models.embedder import Vector
from memoryops.platform.session import Prepared, id_array
from memoryops.retrieval.cues import Cues
from memoryops.retrieval.scoring import Candidate
from memoryops.search import keywords, vectors
from memoryops.search.bm25 import KeywordQuery
from memoryops.search.visibility import MEMORIES_BY_IDS, Visibility


@dataclass(frozen=True)
class Evidence:
    """A leg that did not run has no query."""

    tx: Transaction
    visibility: Visibility
    cues: Cues
    keyword_query: KeywordQuery | None
    vector: Vector | None

    def of(self, ids: Collection[UUID]) -> list[Candidate]:
        if not ids:
            return []
        terms = list(self.keyword_query.weights) if self.keyword_query else []
        rows = self.tx.tuples(
            Prepared(
                f"""SELECT {keywords.COUNTS_OF_M}, m.id, {vectors.COSINE_OF_M if self.vector else "NULL"},
                           m.importance_score, m.occurred_at, m.source, m.memory_type, m.actor, m.thread,
                           m.agent_id IS NOT NULL, m.user_id IS NOT NULL, m.repo IS NOT NULL,
                           array_remove(m.entity_keys, lower(m.actor)) && %(entities_named)s::text[]
                    FROM {MEMORIES_BY_IDS} WHERE {self.visibility.where}"""
            ),
            ids=id_array(ids),
            terms=terms,
            entities_named=self.cues.entity_keys,
            **vectors.bound(self.tx, self.vector or []),
            **self.visibility.values,
        )
        candidates = (Candidate(*self._keyword_match(terms, counts), *row) for counts, *row in rows)
        # An index may nominate what does not match at all: a stale document, or an unconfirmed row.
        return [each for each in candidates if each.keyword or each.cosine is not None]

    def neighbours(self, ids: Collection[UUID]) -> list[tuple[UUID, UUID]]:
        """Pairs that follow one another in a thread, with one of these memories in each."""
        if not ids:
            return []

        def adjacent(comparison: str, direction: str) -> str:
            return f"""(SELECT m.id FROM memories m
                        WHERE m.thread = seed.thread AND {self.visibility.where}
                          AND (m.occurred_at, m.id) {comparison} (seed.occurred_at, seed.id)
                        ORDER BY m.occurred_at {direction}, m.id {direction} LIMIT 1)"""

        rows = self.tx.tuples(
            Prepared(
                f"""SELECT {adjacent("<", "DESC")}, id, {adjacent(">", "ASC")}
                    FROM (SELECT m.* FROM {MEMORIES_BY_IDS} WHERE workspace_id = %(workspace_id)s) seed"""
            ),
            ids=id_array(ids),
            **self.visibility.values,
        )
        return [pair for row in rows for pair in (row[:2], row[1:]) if all(pair)]

    def _keyword_match(
        self, terms: list[str], counts: list[int] | None
    ) -> tuple[float | None, Collection[str]]:
        if self.keyword_query is None:
            return None, ()
        length, *frequencies = counts or [0]
        held = {term: count for term, count in zip(terms, frequencies, strict=False) if count}
        return self.keyword_query.score(held, length), held.keys()
