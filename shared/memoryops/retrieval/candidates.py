"""Gathers candidates: each leg nominates, and PostgreSQL supplies both legs' evidence for all of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from memoryops.core.caller import Reach
from memoryops.core.transaction import Transaction
from memoryops.platform import telemetry
from memoryops.platform.errors import Unavailable
from memoryops.platform.models.embedder import Vector
from memoryops.retrieval.models import Leg, SearchRequest
from memoryops.retrieval.scoring import Candidate
from memoryops.search import keywords, vectors
from memoryops.search.bm25 import KeywordQuery
from memoryops.search.index import index_for
from memoryops.search.visibility import Visibility

LEG_DEADLINE = "3s"

_MIN_DEPTH = 50


class Gathering:
    """One query's search. A leg that fails or is too slow is dropped, and the other stands in for it."""

    def __init__(
        self, tx: Transaction, request: SearchRequest, namespace: str, visibility: Visibility
    ) -> None:
        self._tx = tx
        self._request = request
        self._namespace = namespace
        self._visibility = visibility
        self._depth = max(_MIN_DEPTH, request.limit)
        self._index = index_for(tx, visibility)
        self._nominated: set[UUID] = set()
        self._vector: Vector | None = None
        self.keyword_query: KeywordQuery | None = None
        self.degraded: list[Leg] = []
        self.timings: dict[str, float] = {}

    def run(self) -> list[Candidate]:
        mode = self._request.mode
        if mode != "keyword":
            self._vector_leg()
        if mode != "vector" or self.degraded:
            self._keyword_leg()
        if self.degraded:
            telemetry.count("DegradedSearches")
        if self._vector is None and self.keyword_query is None:
            raise Unavailable("The search could not run. Try again shortly.")
        with self.timing("evidence"):
            return self._with_evidence()

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        watch = telemetry.Stopwatch()
        try:
            yield
        finally:
            self.timings[step] = watch.elapsed_ms

    def _vector_leg(self) -> None:
        with self._leg("vector"):
            vector = vectors.mean(self._tx.services.embedder.embed_query(self._request.query))
            self._nominated.update(self._index.by_meaning(vector, self._depth))
            self._vector = vector

    def _keyword_leg(self) -> None:
        with self._leg("keyword"):
            query = keywords.weigh(self._tx, self._namespace, self._request.query)
            self._nominated.update(self._index.by_keyword(query, self._depth))
            self.keyword_query = query

    @contextmanager
    def _leg(self, leg: Leg) -> Iterator[None]:
        try:
            with self.timing(leg), self._tx.attempt(LEG_DEADLINE):
                yield
        except Exception as error:
            telemetry.log_failure("A search leg was dropped", error, leg=leg)
            self.degraded.append(leg)

    def _with_evidence(self) -> list[Candidate]:
        tx, ids = self._tx, list(self._nominated)
        cosines = vectors.similarities(tx, self._vector, ids) if self._vector else {}
        matches = keywords.matches(tx, self.keyword_query, ids) if self.keyword_query else {}
        rows = tx.rows(
            f"""SELECT id, importance_score, occurred_at, source, memory_type, agent_id, user_id, repo
                FROM memories m WHERE m.id = ANY(%(ids)s) AND {self._visibility.where}""",
            ids=ids,
            **self._visibility.values,
        )
        candidates = []
        for row in rows:
            keyword, terms = matches.get(row["id"], (None, []))
            scope = Reach(None, row.pop("agent_id"), row.pop("user_id"), row.pop("repo"))
            cosine = cosines.get(row["id"])
            # An index may nominate what does not match at all: a stale document, or an unconfirmed row.
            if keyword or cosine is not None:
                candidates.append(
                    Candidate(**row, scope=scope, cosine=cosine, keyword=keyword, matched_terms=terms)
                )
        return candidates
