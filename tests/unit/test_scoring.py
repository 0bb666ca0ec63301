import uuid
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memoryops.core.caller import Reach
from memoryops.retrieval.cues import Cues
from memoryops.retrieval.scoring import Candidate, Scorer

NOW = datetime(2026, 3, 4, tzinfo=UTC)
ASKED = Reach(agent_id="a", user_id="u", repo="r")
WORST = {
    "importance_score": 0,
    "occurred_at": NOW - timedelta(days=900),
    "source": "api",
    "memory_type": "episodic",
    "has_agent": False,
    "has_user": False,
    "has_repo": False,
}
BEST = {
    "importance_score": 1,
    "occurred_at": NOW,
    "source": "github",
    "memory_type": "semantic",
    "has_agent": True,
    "has_user": True,
    "has_repo": True,
}


def candidate(number, **fields):
    return Candidate(
        id=uuid.UUID(int=number), **(WORST | {"cosine": 0.5, "keyword": 0.5, "matched_terms": ()} | fields)
    )


def rank(candidates, fusion, asked, now):
    return Scorer(fusion, Cues(), asked, now).rank(candidates)


def order(candidates, fusion="weighted"):
    return [hit.id.int for hit in rank(candidates, fusion, ASKED, NOW)]


@pytest.mark.parametrize("signal", BEST)
def test_each_tie_breaker_settles_a_tie(signal):
    assert order([candidate(1, **{signal: BEST[signal]}), candidate(2)]) == [1, 2]


def test_all_tie_breakers_together_do_not_outvote_relevance():
    assert order([candidate(1, cosine=0.56, keyword=0.56), candidate(2, **BEST)]) == [1, 2]


def test_a_memory_that_is_not_embedded_yet_is_not_penalised():
    assert order([candidate(1, cosine=None, keyword=0.6), candidate(2)]) == [1, 2]


def test_rrf_orders_by_ranks_on_the_scale_of_the_evidence():
    both, one = candidate(1, cosine=0.1, keyword=0.1), candidate(2, cosine=0.9, keyword=0)
    assert order([both, one]) == [2, 1]
    first, second = rank([both, one], "rrf", ASKED, NOW)
    assert first.id == both.id
    assert (first.breakdown.relevance, second.breakdown.relevance) == (0.45, 0.1)


@given(st.none() | st.floats(-1.01, 1.01), st.none() | st.floats(0, 1), st.sampled_from(["weighted", "rrf"]))
def test_a_score_lies_between_0_and_1(cosine, keyword, fusion):
    (hit,) = rank([candidate(1, cosine=cosine, keyword=keyword, **BEST)], fusion, ASKED, NOW)
    assert 0 <= hit.score <= 1
