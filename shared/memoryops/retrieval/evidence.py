"""Reads from PostgreSQL all that the scorer needs to know of some memories, whichever index named them."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from memoryops.core.caller import Reach
from memoryops.core.transaction import Transaction
from memoryops.platform.models.embedder import Vector
from memoryops.platform.session import Row
from memoryops.retrieval.scoring import Candidate
from memoryops.search import keywords, vectors
from memoryops.search.bm25 import KeywordQuery
from memoryops.search.visibility import MEMORIES_BY_IDS, Visibility


@dataclass(frozen=True)
class Evidence:
    """A leg that did not run has no query."""

    tx: Transaction
    visibility: Visibility
    keyword_query: KeywordQuery | None
    vector: Vector | None

    def of(self, ids: Collection[UUID]) -> list[Candidate]:
        if not ids:
            return []
        cosine, vector_values = vectors.cosine_of_m(self.tx, self.vector) if self.vector else ("NULL", {})
        rows = self.tx.rows(
            f"""SELECT m.id, m.importance_score, m.occurred_at, m.source, m.memory_type, m.actor, m.thread,
                       m.agent_id, m.user_id, m.repo, {cosine} AS cosine, {keywords.COUNTS_OF_M} AS counts
                FROM {MEMORIES_BY_IDS} WHERE {self.visibility.where}""",
            ids=list(ids),
            terms=list(self.keyword_query.weights) if self.keyword_query else [],
            **vector_values,
            **self.visibility.values,
        )
        # An index may nominate what does not match at all: a stale document, or an unconfirmed row.
        return [each for each in map(self._candidate, rows) if each.keyword or each.cosine is not None]

    def neighbours(self, ids: Collection[UUID]) -> list[tuple[UUID, UUID]]:
        """Pairs that follow one another in a thread, with one of these memories in each."""
        if not ids:
            return []

        def adjacent(comparison: str, direction: str) -> str:
            return f"""(SELECT m.id FROM memories m
                        WHERE m.thread = seed.thread AND {self.visibility.where}
                          AND (m.occurred_at, m.id) {comparison} (seed.occurred_at, seed.id)
                        ORDER BY m.occurred_at {direction}, m.id {direction} LIMIT 1)"""

        rows = self.tx.rows(
            f"""SELECT id, {adjacent("<", "DESC")} AS before, {adjacent(">", "ASC")} AS after
                FROM (SELECT m.* FROM {MEMORIES_BY_IDS} WHERE workspace_id = %(workspace_id)s) seed""",
            ids=list(ids),
            **self.visibility.values,
        )
        pairs = (pair for row in rows for pair in ((row["before"], row["id"]), (row["id"], row["after"])))
        return [pair for pair in pairs if all(pair)]

    def _candidate(self, row: Row) -> Candidate:
        scope = Reach(None, row.pop("agent_id"), row.pop("user_id"), row.pop("repo"))
        length, *counts = row.pop("counts") or [0]
        query = self.keyword_query
        held = (
            {term: count for term, count in zip(query.weights, counts, strict=False) if count}
            if query
            else {}
        )
        keyword = query.score(held, length) if query else None
        return Candidate(**row, scope=scope, keyword=keyword, matched_terms=frozenset(held))
