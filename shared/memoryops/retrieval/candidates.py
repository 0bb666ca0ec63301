"""Gathers candidates: each leg nominates, and PostgreSQL supplies both legs' evidence for all of them."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.platform import telemetry
from memoryops.platform.errors import Unavailable
from memoryops.platform.models.embedder import Vector
from memoryops.retrieval.cues import Cues
from memoryops.retrieval.evidence import Evidence, EvidenceReader
from memoryops.retrieval.models import Leg, SearchRequest
from memoryops.search import keywords, mentions, vectors
from memoryops.search.index import SEARCH_SETTINGS, index_for
from memoryops.search.visibility import Visibility

LEG_DEADLINE_SECONDS = 3.0

_MIN_DEPTH = 30
_PERIOD_DEPTH = 10
_MAX_IDENTIFIERS = 5
# The best of each ranking bring in their neighbours: one for every so many that it was asked for.
_DEPTH_PER_SEED = 5
# A long query opens with its subject and trails off into detail, such as a stack trace.
_PASSAGE_FADE = 0.5

# Embeds the query while the database does the keyword leg. Spare threads outlast a call that hangs.
_background = ThreadPoolExecutor(4)


class _LegFailed(Exception):
    def __init__(self, leg: Leg) -> None:
        self.leg = leg


@dataclass(frozen=True)
class Gathering:
    tx: Transaction
    request: SearchRequest
    visibility: Visibility
    cues: Cues
    timings: telemetry.Timings

    def run(self) -> tuple[Evidence, list[Leg]]:
        """A leg that fails or is too slow is dropped and named, and the search goes on without it."""
        mode, embed = self.request.mode, self.tx.models.embedder.embed_query
        embedding = _background.submit(embed, self.request.query) if mode != "keyword" else None
        degraded: list[Leg] = []
        while True:
            by_meaning = None if "vector" in degraded else embedding
            by_keyword = "keyword" not in degraded and (mode != "vector" or by_meaning is None)
            if not (by_meaning or by_keyword):
                raise Unavailable("The search could not run. Try again shortly.")
            try:
                with self.tx.attempt(f"{LEG_DEADLINE_SECONDS}s", SEARCH_SETTINGS):
                    return self._search(by_keyword, by_meaning), degraded
            except _LegFailed as failure:
                telemetry.log_failure("A search leg was dropped", failure, leg=failure.leg)
                telemetry.count("DegradedSearches")
                degraded.append(failure.leg)
                if failure.leg == "vector" and embedding is not None:
                    embedding.cancel()  # If it is still waiting behind calls that hang.

    def _search(self, by_keyword: bool, embedding: Future[list[Vector]] | None) -> Evidence:
        index = index_for(self.tx, self.visibility)
        depth = max(_MIN_DEPTH, self.request.limit)
        searches = [(index, depth)]
        if (period := self.cues.period) is not None:
            # Or what happened then would never be seen among better matches from other times.
            searches.append((index.within(period.start, period.end), _PERIOD_DEPTH))
        rankings: list[list[UUID]] = []
        query = vector = None
        if by_keyword:
            with self._leg("keyword"):
                query = keywords.weigh(self.tx, self.visibility.values["namespace"], self.cues.topic)
                rankings += [each.by_keyword(query, limit) for each, limit in searches]
                # Or look-alikes that match the other words would crowd out what holds the identifier.
                identifiers = self.cues.identifiers[:_MAX_IDENTIFIERS]
                rankings += [index.by_keyword(query.only(terms), depth) for terms in identifiers]
        if embedding is not None:
            with self._leg("vector"):
                vector = vectors.mean(embedding.result(LEG_DEADLINE_SECONDS), _PASSAGE_FADE)
                rankings += [each.by_meaning(vector, limit) for each, limit in searches]
        seeds = set(chain(*(ranking[: depth // _DEPTH_PER_SEED] for ranking in rankings)))
        with self.timings.of("evidence"):
            links = mentions.linked(self.tx, self.cues.link_keys, self.visibility)
            reader = EvidenceReader(self.tx, self.visibility, self.cues, query, vector)
            return reader.read(set(chain(*rankings)), seeds, links)

    @contextmanager
    def _leg(self, leg: Leg) -> Iterator[None]:
        try:
            with self.timings.of(leg):
                yield
        except Exception as error:
            raise _LegFailed(leg) from error
