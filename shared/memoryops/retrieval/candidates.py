"""Gathers candidates: each leg nominates, and PostgreSQL supplies both legs' evidence for all of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.platform import telemetry
from memoryops.platform.errors import Unavailable
from memoryops.platform.models.embedder import Vector
from memoryops.retrieval.cues import Cues
from memoryops.retrieval.evidence import Evidence
from memoryops.retrieval.models import Leg, SearchRequest
from memoryops.retrieval.scoring import Candidate, thread_seeds
from memoryops.search import keywords, vectors
from memoryops.search.bm25 import KeywordQuery
from memoryops.search.index import index_for
from memoryops.search.visibility import Visibility

LEG_DEADLINE = "3s"

_MIN_DEPTH = 50
_PERIOD_DEPTH = 20
# A long query opens with its subject and trails off into detail, such as a stack trace.
_PASSAGE_FADE = 0.5


class Gathering:
    """One query's search. A leg that fails or is too slow is dropped, and the other stands in for it."""

    def __init__(
        self, tx: Transaction, request: SearchRequest, namespace: str, visibility: Visibility, cues: Cues
    ) -> None:
        self._tx = tx
        self._request = request
        self._namespace = namespace
        self._visibility = visibility
        self._depth = max(_MIN_DEPTH, request.limit)
        self._searches = [(index_for(tx, visibility), self._depth)]
        if cues.period is not None:
            # Or what happened then would never be seen among better matches from other times.
            self._searches.append(
                (index_for(tx, visibility.within(cues.period.start, cues.period.end)), _PERIOD_DEPTH)
            )
        self._nominated: set[UUID] = set()
        self._vector: Vector | None = None
        self.keyword_query: KeywordQuery | None = None
        self.degraded: list[Leg] = []
        self.timings: dict[str, float] = {}

    def run(self) -> tuple[list[Candidate], list[tuple[UUID, UUID]]]:
        """The candidates, and the pairs of them that follow one another in a thread."""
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
            evidence = Evidence(self._tx, self._visibility, self.keyword_query, self._vector)
            candidates = evidence.of(self._nominated)
            pairs = evidence.neighbours([seed.id for seed in thread_seeds(candidates)])
            newcomers = {memory_id for pair in pairs for memory_id in pair} - self._nominated
            return candidates + evidence.of(newcomers), pairs

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        watch = telemetry.Stopwatch()
        try:
            yield
        finally:
            self.timings[step] = watch.elapsed_ms

    def _vector_leg(self) -> None:
        with self._leg("vector"):
            vector = vectors.mean(self._tx.services.embedder.embed_query(self._request.query), _PASSAGE_FADE)
            for index, depth in self._searches:
                self._nominated.update(index.by_meaning(vector, depth))
            self._vector = vector

    def _keyword_leg(self) -> None:
        with self._leg("keyword"):
            query = keywords.weigh(self._tx, self._namespace, self._request.query)
            for index, depth in self._searches:
                self._nominated.update(index.by_keyword(query, depth))
            self.keyword_query = query

    @contextmanager
    def _leg(self, leg: Leg) -> Iterator[None]:
        try:
            with self.timing(leg), self._tx.attempt(LEG_DEADLINE):
                yield
        except Exception as error:
            telemetry.log_failure("A search leg was dropped", error, leg=leg)
            self.degraded.append(leg)
