"""Reads from PostgreSQL all that the scorer needs to know of some memories, whichever index named them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.platform.models.embedder import Vector
from memoryops.platform.session import Prepared, id_array
from memoryops.retrieval import relations
from memoryops.retrieval.cues import Cues
from memoryops.retrieval.relations import Relations
from memoryops.retrieval.scoring import Candidate
from memoryops.retrieval.threads import FACTS_OF_SEEDS, neighbours_of_seeds
from memoryops.search import keywords, vectors
from memoryops.search.bm25 import KeywordQuery
from memoryops.search.visibility import Visibility, memory_by_id

# 1 for a fact that the query asks for. -1 for another that a source gave, and for an account.
_FACT_OF_M = """CASE WHEN m.kind NOT IN ('fact', 'entity') THEN 0
                     WHEN m.metadata ->> 'predicate' = ANY(%(predicates)s::text[]) THEN 1
                     WHEN m.source_events <> '{}' THEN -1 ELSE 0 END"""


class Evidence(NamedTuple):
    candidates: list[Candidate]
    adjacent: list[tuple[UUID, UUID]]
    """The pairs of them that follow one another in a thread."""
    keyword_query: KeywordQuery | None
    """As it was focused on them."""
    relations: Mapping[UUID, Relations]


class _Finding(NamedTuple):
    frequencies: dict[str, int]
    length: int
    earlier: UUID | None
    later: UUID | None
    id: UUID
    cosine: float | None
    details: list[Any]
    has_links: bool

    def weighed(
        self, query: KeywordQuery | None, links_away: int | None, related: Relations | None
    ) -> Candidate:
        keyword = query.score(self.frequencies, self.length) if query else None
        backing = related.backing if related else 0
        return Candidate._make(
            (keyword, self.frequencies, self.id, self.cosine, *self.details, links_away, backing)
        )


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
        related = relations.of(self.tx, [f.id for f in found if f.has_links], self.visibility)
        # An index may nominate what does not match at all: a stale document, or an unconfirmed row.
        candidates = [
            f.weighed(query, links.get(f.id), related.get(f.id))
            for f in found
            if f.frequencies or f.cosine is not None or f.id in links
        ]
        if query and not self.visibility.filters.kinds:
            # Something is always nearest in meaning, and a source's records would pad every short answer.
            candidates = [each for each in candidates if each.as_fact >= 0 or each.matched_terms]
        before = [(f.earlier, f.id) for f in found if f.earlier]
        return Evidence(candidates, before + [(f.id, f.later) for f in found if f.later], query, related)

    def _find(self, nominated: Collection[UUID], seeds: Collection[UUID]) -> list[_Finding]:
        terms = list(self.keyword_query.weights) if self.keyword_query else []
        rows = self.tx.tuples(
            Prepared(
                f"""WITH threaded AS MATERIALIZED ({neighbours_of_seeds(self.visibility)})
                    SELECT {keywords.COUNTS_OF_M}, earlier, later, m.id,
                           {vectors.COSINE_OF_M if self.vector else "NULL"},
                           m.decay_score, m.occurred_at, m.source, m.memory_type, m.actor, m.thread,
                           m.agent_id IS NOT NULL, m.user_id IS NOT NULL, m.repo IS NOT NULL,
                           array_remove(m.entity_keys, lower(m.actor)) && %(entities_named)s::text[],
                           m.feedback, {_FACT_OF_M}, {relations.HAS_LINKS}
                    FROM (SELECT unnest(%(ids)s::uuid[])
                          UNION SELECT unnest(ARRAY[earlier, later]) FROM threaded
                          UNION {FACTS_OF_SEEDS} AND %(predicates)s::text[] <> '{{}}') AS wanted (id)
                         LEFT JOIN threaded ON seed = wanted.id, {memory_by_id("wanted.id")}
                    WHERE {self.visibility.where}"""
            ),
            ids=id_array(nominated),
            seeds=id_array(seeds),
            terms=terms,
            predicates=self.cues.predicates,
            entities_named=self.cues.entity_keys,
            **vectors.bound(self.tx, self.vector or []),
            **self.visibility.values,
        )
        findings = []
        for counts, earlier, later, memory_id, cosine, *details, has_links in rows:
            length, *frequencies = counts or [0]
            held = {term: count for term, count in zip(terms, frequencies, strict=False) if count}
            findings.append(_Finding(held, length, earlier, later, memory_id, cosine, details, has_links))
        return findings
