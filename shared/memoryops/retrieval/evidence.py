"""Reads from PostgreSQL all that the scorer needs to know of some memories, whichever index named them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.platform.models.embedder import Vector
from memoryops.platform.session import Prepared, id_array
from memoryops.retrieval.cues import Cues
from memoryops.retrieval.scoring import Candidate
from memoryops.retrieval.threads import neighbours_of_seeds
from memoryops.search import keywords, vectors
from memoryops.search.bm25 import KeywordQuery
from memoryops.search.visibility import Visibility, memory_by_id


class Evidence(NamedTuple):
    candidates: list[Candidate]
    adjacent: list[tuple[UUID, UUID]]
    """The pairs of them that follow one another in a thread."""
    keyword_query: KeywordQuery | None
    """As it was focused on them."""


class _Finding(NamedTuple):
    frequencies: dict[str, int]
    length: int
    earlier: UUID | None
    later: UUID | None
    id: UUID
    cosine: float | None
    details: list[Any]

    def weighed(self, query: KeywordQuery | None, links_away: int | None) -> Candidate:
        keyword = query.score(self.frequencies, self.length) if query else None
        return Candidate._make((keyword, self.frequencies, self.id, self.cosine, *self.details, links_away))


@dataclass(frozen=True)
class EvidenceReader:
    """A leg that did not run has no query."""

    tx: Transaction
    visibility: Visibility
    cues: Cues
    keyword_query: KeywordQuery | None
    vector: Vector | None

    def read(
        self, nominated: Collection[UUID], seeds: Collection[UUID], links: Mapping[UUID, int]
    ) -> Evidence:
        """Of the nominated, the linked, and the seeds' neighbours in their threads."""
        found = self._find([*nominated, *links], seeds)
        query = self.keyword_query and self.keyword_query.focused(
            [(f.frequencies, f.cosine) for f in found if f.cosine is not None and f.id in nominated]
        )
        # An index may nominate what does not match at all: a stale document, or an unconfirmed row.
        candidates = [
            f.weighed(query, links.get(f.id))
            for f in found
            if f.frequencies or f.cosine is not None or f.id in links
        ]
        before = [(f.earlier, f.id) for f in found if f.earlier]
        return Evidence(candidates, before + [(f.id, f.later) for f in found if f.later], query)

    def _find(self, nominated: Collection[UUID], seeds: Collection[UUID]) -> list[_Finding]:
        terms = list(self.keyword_query.weights) if self.keyword_query else []
        rows = self.tx.tuples(
            Prepared(
                f"""WITH threaded AS MATERIALIZED ({neighbours_of_seeds(self.visibility)})
                    SELECT {keywords.COUNTS_OF_M}, earlier, later, m.id,
                           {vectors.COSINE_OF_M if self.vector else "NULL"},
                           m.importance_score, m.occurred_at, m.source, m.memory_type, m.actor, m.thread,
                           m.agent_id IS NOT NULL, m.user_id IS NOT NULL, m.repo IS NOT NULL,
                           array_remove(m.entity_keys, lower(m.actor)) && %(entities_named)s::text[],
                           m.feedback
                    FROM (SELECT unnest(%(ids)s::uuid[])
                          UNION SELECT unnest(ARRAY[earlier, later]) FROM threaded) AS wanted (id)
                         LEFT JOIN threaded ON seed = wanted.id, {memory_by_id("wanted.id")}
                    WHERE {self.visibility.where}"""
            ),
            ids=id_array(nominated),
            seeds=id_array(seeds),
            terms=terms,
            entities_named=self.cues.entity_keys,
            **vectors.bound(self.tx, self.vector or []),
            **self.visibility.values,
        )
        findings = []
        for counts, earlier, later, memory_id, cosine, *details in rows:
            length, *frequencies = counts or [0]
            held = {term: count for term, count in zip(terms, frequencies, strict=False) if count}
            findings.append(_Finding(held, length, earlier, later, memory_id, cosine, details))
        return findings
