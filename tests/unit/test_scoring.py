import uuid
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memoryops.core.caller import Reach
from memoryops.retrieval import scoring
from memoryops.retrieval.contest import Candidate, Contest
from memoryops.retrieval.cues import Cues, read_cues
from memoryops.search.bm25 import KeywordQuery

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
    return scoring.rank(Contest(candidates, Cues(), asked, now, fusion))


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
    assert (first.signals["relevance"], second.signals["relevance"]) == pytest.approx((0.45, 0.1))


@given(st.none() | st.floats(-1.01, 1.01), st.none() | st.floats(0, 1), st.sampled_from(["weighted", "rrf"]))
def test_a_score_lies_between_0_and_1(cosine, keyword, fusion):
    (hit,) = rank([candidate(1, cosine=cosine, keyword=keyword, **BEST)], fusion, ASKED, NOW)
    assert 0 <= hit.score <= 1


def test_a_rare_word_that_only_frames_the_question_gives_way_to_the_topic():
    query = KeywordQuery({"exactly": 5, "invoice": 3}, total_weight=8, mean_length=10)
    focused = query.focused([(["exactly"], 0.02)] * 5 + [(["invoice"], 0.6)] * 5)
    assert query.score({"exactly": 1}, 10) > query.score({"invoice": 1}, 10)
    assert focused.score({"exactly": 1}, 10) < focused.score({"invoice": 1}, 10)
    both = {"exactly": 1, "invoice": 1}
    assert focused.score(both, 10) == pytest.approx(query.score(both, 10))


def test_a_shared_word_scores_little_where_nothing_is_close_in_meaning():
    def score(*others, **fields):
        hits = rank(
            [candidate(1, **{"cosine": 0.2, "keyword": 0.7} | fields), *others], "weighted", ASKED, NOW
        )
        return next(hit.score for hit in hits if hit.id.int == 1)

    assert score(cosine=0.35, keyword=0.9) > 0.4
    assert score() < 0.25 < 0.35 < score(candidate(2, cosine=0.7, keyword=0))
    assert score(cosine=None) > 0.5


def test_an_identifier_passes_min_score_whatever_the_cosine():
    holder = candidate(1, cosine=0.05, keyword=0.3, matched_terms={"eng", "7", "eng-7"})
    (hit,) = scoring.rank(Contest([holder], read_cues("ENG-7", NOW), ASKED, NOW))
    assert hit.score > 0.7


def test_no_other_signal_lifts_a_look_alike_over_what_holds_the_identifier():
    holder = candidate(1, cosine=0, keyword=0.01, matched_terms={"eng", "7", "eng-7"})
    best = {"cosine": 1, "keyword": 1, "actor": "dba", "thread": "t", "has_entity_named": True, **BEST}
    candidates = [holder, candidate(2, **best), candidate(3, **best)]
    contest = Contest(candidates, read_cues("ENG-7 or ENG-8, by dba today", NOW), ASKED, NOW)
    ranked = scoring.rank(contest)
    reranked = scoring.rank(replace(contest, verdicts={hit.id: float(hit.id != holder.id) for hit in ranked}))
    assert ranked[0].id == reranked[0].id == holder.id


@pytest.mark.parametrize("depth", [40, 100])
def test_a_score_does_not_depend_on_how_many_weaker_candidates_there_are(depth):
    candidates = [candidate(n, cosine=0.7 - n / 200, keyword=0.7 - n / 200) for n in range(depth)]
    assert rank(candidates, "weighted", ASKED, NOW)[0] == rank(candidates[:30], "weighted", ASKED, NOW)[0]
