"""The one scorer, free of I/O."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from operator import itemgetter
from typing import NamedTuple
from uuid import UUID

from memoryops.core.caller import Reach
from memoryops.retrieval.cues import Cues
from memoryops.retrieval.models import POINTS, Fusion, ScoreBreakdown

RRF_K = 60

_SEMANTIC_SHARE = 0.5
# An answer is often the reply to the message that matches. These are the shares that a memory gets of how
# far the one before it, the one after it and its thread's best stand out from the run of candidates.
_FROM_PREVIOUS, _FROM_NEXT, _FROM_THREAD = 0.5, 0.4, 0.4
# Ordinary is a little under the last place that every search fills, so `limit` changes no score.
_RUN_OF_CANDIDATES, _ORDINARY_SHARE = 30, 0.8
# Scores above this are for the memories that hold an identifier asked for, and for no others.
_EXACT_FLOOR = 0.9
_LINK = (1.0, 0.7, 0.55)
_ACTOR_BOOST = 0.3
_ENTITY_BOOST = 0.15
_TIME_BOOST = 0.5
_FEEDBACK_BOOST = 0.05
_SUPPORT_BOOST = 0.3
_ASIDE_PENALTY = 0.5
# Something always stands out among the candidates, even for a question that nothing stored is about.
# So every score is scaled down unless the best cosine reaches this.
_CONFIDENT_COSINE = 0.7
_LEAST_CONFIDENCE = 0.25
_CHANCE_KEYWORD = 0.4

_RECENCY_HALF_LIFE = timedelta(days=30)
_SOURCE_AUTHORITY = {"github": 0.9, "git": 0.9, "jira": 0.8, "linear": 0.8, "slack": 0.6}
_OTHER_AUTHORITY = 0.7
_TYPE_WEIGHT = {"semantic": 1.0, "episodic": 0.7}


class Candidate(NamedTuple):
    keyword: float | None
    """None if the keyword leg did not run."""
    matched_terms: Collection[str]
    id: UUID
    cosine: float | None
    """None if the vector leg did not run, or the memory is not embedded yet."""
    importance_score: float
    occurred_at: datetime
    source: str
    memory_type: str
    actor: str | None = None
    thread: str | None = None
    has_agent: bool = False
    has_user: bool = False
    has_repo: bool = False
    has_entity_named: bool = False
    ratings: int = 0
    as_fact: int = 0
    """1 for a fact that the query asks for, and -1 for a source's record that it does not."""
    links_away: int | None = None
    """From a ticket, pull request or commit that the query names."""
    backing: int = 0
    """How many memories support it, less how many contradict it."""


class Signals(NamedTuple):
    """A ScoreBreakdown's values. Making one of those for every candidate would cost more than the scoring."""

    semantic_similarity: float
    keyword: float
    relevance: float
    thread: float
    exact: float
    link: float
    answer: float
    actor: float
    entity: float
    time: float
    rerank: float
    feedback: float
    support: float
    aside: float
    confidence: float
    importance: float
    recency: float
    source_authority: float
    memory_type_weight: float
    scope: float

    @property
    def score(self) -> float:
        # These settle near-ties and cannot outvote relevance: together they are a tenth of a score.
        ties = (
            0.035 * self.importance
            + 0.02 * self.recency
            + 0.02 * self.scope
            + 0.015 * self.source_authority
            + 0.01 * self.memory_type_weight
        )
        strength = (
            (self.relevance + self.thread + self.exact + self.link + self.answer + self.rerank)
            * (1 + _ACTOR_BOOST * self.actor)
            * (1 + _ENTITY_BOOST * self.entity)
            * (1 + _TIME_BOOST * self.time)
            * (1 + _FEEDBACK_BOOST * self.feedback)
            * (1 + _SUPPORT_BOOST * self.support)
            * (1 - _ASIDE_PENALTY * self.aside)
            * self.confidence
            * (0.9 + ties)
        )
        if self.exact:
            return round(_EXACT_FLOOR + (1 - _EXACT_FLOOR) * math.tanh(strength / 2), 6)
        # Leaves a weak score nearly as it is.
        return round(_EXACT_FLOOR * math.tanh(strength / _EXACT_FLOOR), 6)


class Scored(NamedTuple):
    score: float
    id: UUID
    signals: Signals
    candidate: Candidate

    @property
    def breakdown(self) -> ScoreBreakdown:
        return ScoreBreakdown.of(Signals._fields, in_points(self.signals))


@dataclass(frozen=True)
class Scorer:
    fusion: Fusion
    cues: Cues
    asked: Reach
    reference_time: datetime

    def rank(
        self, candidates: Sequence[Candidate], adjacent: Iterable[tuple[UUID, UUID]] = ()
    ) -> list[Scored]:
        relevance = self._fuse(candidates)
        support = _thread_support(candidates, relevance, adjacent)
        named = set(filter(self.cues.names, {each.actor for each in candidates}))
        signals = map(
            partial(self._signals, named, self._confidence(candidates)), candidates, relevance, support
        )
        judged = list(zip(candidates, signals, strict=True))
        return _best_first(_with_answers(judged) if self.cues.predicates else judged)

    def _fuse(self, candidates: Sequence[Candidate]) -> list[float]:
        weighted = [_weighted(candidate) for candidate in candidates]
        if self.fusion == "weighted":
            return weighted
        # Ranks set the order, and the nth takes the nth best evidence, so min_score still means something.
        fused = _reciprocal_ranks(candidates)
        by_rank = dict(zip(sorted(fused), sorted(weighted), strict=True))
        return [by_rank[value] for value in fused]

    def _confidence(self, candidates: Sequence[Candidate]) -> float:
        """That the query is about something stored. It is the same for all, and so changes no order."""
        if self.cues.identifiers and any(
            each.links_away is not None or self.cues.exactness(each.matched_terms) for each in candidates
        ):
            return 1.0
        return min(
            max([_LEAST_CONFIDENCE, *(_closeness(each) / _CONFIDENT_COSINE for each in candidates)]), 1.0
        )

    def _signals(
        self, named: Set[str | None], confidence: float, each: Candidate, relevance: float, thread: float
    ) -> Signals:
        cues, asked = self.cues, self.asked
        agent, user, repo = (
            each.has_agent and asked.agent_id,
            each.has_user and asked.user_id,
            each.has_repo and asked.repo,
        )
        return Signals(
            semantic_similarity=_unit(each.cosine),
            keyword=each.keyword or 0.0,
            relevance=relevance,
            thread=thread,
            exact=cues.exactness(each.matched_terms) if cues.identifiers else 0.0,
            link=0.0 if each.links_away is None else _LINK[each.links_away],
            answer=0.0,
            actor=float(each.actor in named),
            entity=float(each.has_entity_named),
            time=cues.period.closeness(each.occurred_at) if cues.period else 0.0,
            rerank=0.0,
            feedback=tally(each.ratings),
            support=tally(each.backing),
            aside=float(each.as_fact < 0),
            confidence=confidence,
            importance=each.importance_score,
            recency=0.5 ** (abs(self.reference_time - each.occurred_at) / _RECENCY_HALF_LIFE),
            source_authority=_SOURCE_AUTHORITY.get(each.source, _OTHER_AUTHORITY),
            memory_type_weight=_TYPE_WEIGHT[each.memory_type],
            scope=(4 * bool(agent) + 2 * bool(user) + bool(repo)) / 7,
        )


def with_verdicts(ranked: Sequence[Scored], verdicts: Mapping[UUID, float]) -> list[Scored]:
    """A reranker's verdict can only raise a score, so what it read stays above what it did not."""
    return _best_first(
        (hit.candidate, hit.signals._replace(rerank=verdicts.get(hit.id, 0.0))) for hit in ranked
    )


def tally(votes: int) -> float:
    """From -1 to 1. The first votes count most, and no number of them can pass the bounds."""
    return math.tanh(votes / 3)


def in_points(signals: Signals) -> list[int]:
    return [round(value * POINTS) for value in signals]


def _best_first(judged: Iterable[tuple[Candidate, Signals]]) -> list[Scored]:
    scored = [Scored(signals.score, candidate.id, signals, candidate) for candidate, signals in judged]
    return sorted(scored, key=lambda hit: (hit.score, hit.signals.scope, hit.id.int), reverse=True)


def _with_answers(judged: Sequence[tuple[Candidate, Signals]]) -> list[tuple[Candidate, Signals]]:
    """A fact that is asked for has few words of its own. It is as relevant as the ticket that it is about."""
    about = sorted(
        ((each, signals) for each, signals in judged if each.thread and not each.as_fact),
        key=lambda pair: pair[1].score,
    )
    best = {each.thread: signals for each, signals in about}

    def answering(own: Signals, ticket: Signals) -> Signals:
        shared = {
            name: max(getattr(own, name), getattr(ticket, name)) for name in ("thread", "link", "entity")
        }
        return own._replace(answer=ticket.relevance, **shared)

    return [
        (each, answering(own, best[each.thread]) if each.as_fact > 0 and each.thread in best else own)
        for each, own in judged
    ]


def _thread_support(
    candidates: Sequence[Candidate], relevance: Sequence[float], adjacent: Iterable[tuple[UUID, UUID]]
) -> list[float]:
    ordinary = _ORDINARY_SHARE * min(sorted(relevance)[-_RUN_OF_CANDIDATES:], default=0)
    excess = [max(value - ordinary, 0) for value in relevance]
    # A memory with no thread is a thread of its own, and so is at no disadvantage.
    threads = [each.thread or place for place, each in enumerate(candidates)]
    best = dict(sorted(zip(threads, excess, strict=True), key=itemgetter(1)))
    support = [_FROM_THREAD * best[thread] for thread in threads]
    places = {each.id: place for place, each in enumerate(candidates)}
    for earlier, later in {(places.get(earlier), places.get(later)) for earlier, later in adjacent}:
        if earlier is not None and later is not None:
            support[later] += _FROM_PREVIOUS * excess[earlier]
            support[earlier] += _FROM_NEXT * excess[later]
    return [min(value, 1.0) for value in support]


def _reciprocal_ranks(candidates: Sequence[Candidate]) -> list[float]:
    fused = [0.0] * len(candidates)
    for evidence in ([each.cosine for each in candidates], [each.keyword for each in candidates]):
        ranked = sorted(filter(None, evidence), reverse=True)
        for position, value in enumerate(evidence):
            if value:
                fused[position] += 1 / (RRF_K + 1 + ranked.index(value))
    return fused


def _closeness(candidate: Candidate) -> float:
    """Its cosine, unless it holds so many of the query's words that they say more."""
    keyword = candidate.keyword or 0.0
    return keyword if candidate.cosine is None else max(candidate.cosine, keyword - _CHANCE_KEYWORD)


def _weighted(candidate: Candidate) -> float:
    semantic, keyword = _unit(candidate.cosine), candidate.keyword
    if candidate.cosine is None or keyword is None:
        return keyword or semantic
    return _SEMANTIC_SHARE * semantic + (1 - _SEMANTIC_SHARE) * keyword


def _unit(value: float | None) -> float:
    return 0.0 if value is None or value < 0 else value if value < 1 else 1.0
