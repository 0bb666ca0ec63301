"""Word-level matching, and text that the model cannot read."""

from types import SimpleNamespace

import pytest

from tests.support.client import ok

NOTES = ["The automobile needs new tyres.", "Invoices are sent on the first of the month."]
RULES = ["金曜日はデプロイしないでください。", "Never deploy on a Friday."]
LUNCH = "今日の昼ご飯は何にしますか"


def best(team, query):
    hit = team.retrieve(query, min_score=0)["memories"][0]
    return hit["content"], hit["score_breakdown"]


@pytest.mark.parametrize("check_duplicates", [False, True])
def test_a_word_matches_another_of_the_same_meaning(system, team, check_duplicates):
    team.remember_many([{"content": text, "check_duplicates": check_duplicates} for text in NOTES])
    system.drain()
    content, signals = best(team, "car")
    assert (content, signals["keyword"]) == (NOTES[0], 0)
    assert signals["words"] > 0.4 > signals["relevance"]


def test_an_embedder_without_word_vectors_ranks_by_relevance(system, team, embedder):
    def plain(texts):
        return [list(map(list, passages)) for passages in embedder.embed_documents(texts)]

    system.swap(
        embedder=SimpleNamespace(
            model="plain", embed_documents=plain, embed_query=lambda text: plain([text])[0]
        )
    )
    team.remember_many(NOTES)
    system.drain()
    content, signals = best(team, "car")
    assert (content, signals["words"]) == (NOTES[0], signals["relevance"])


def test_old_vectors_serve_until_they_gain_their_words(system, team):
    team.remember_many(NOTES)
    system.drain()
    system.sql("UPDATE passages SET words = NULL")
    system.sql(
        """INSERT INTO jobs (id, workspace_id, kind, priority, created_at, resend_at)
           SELECT gen_random_uuid(), workspace_id, 'embed_workspace', 'bulk', created_at, created_at
           FROM workspaces"""
    )
    assert best(team, "car")[0] == NOTES[0]
    system.sweep()
    system.drain()
    assert (system.count("passages"), system.count("passages WHERE words IS NULL")) == (2, 0)


def test_what_the_model_cannot_read_matches_by_keyword_alone(system, team):
    team.remember_many(RULES)
    system.drain()
    assert team.found(LUNCH, min_score=0.2) == team.found(LUNCH, mode="vector", min_score=0.2) == []
    assert team.found("デプロイ", min_score=0.4) == [RULES[0]]
    assert team.search("デプロイ")["degraded"] == []
    assert team.found("what is for lunch in Japan?") == [RULES[1]]


def test_unreadable_texts_are_not_alike(system, team):
    rule, _ = team.remember_many([RULES[0], LUNCH])
    system.drain()
    (other,) = ok(team.get(f"/v1/memory/{rule}/similar"))["items"]
    assert other["similarity"] < 0.2
