"""Promotion by use and by clustering."""

import pytest

from memoryops.core.fields import MAX_TAGS
from memoryops.lifecycle import passes, promotion
from memoryops.search import vectors
from memoryops_functions import topology
from memoryops_runtime.events import scheduled_event
from tests.support import slack
from tests.support.client import ok

SAME = [
    "Releases are frozen during the quarterly billing run.",
    "Releases are frozen during our quarterly billing run.",
    "During the quarterly billing run, releases are frozen.",
]


def stock(system, team, notes):
    notes = [note if isinstance(note, dict) else {"content": note} for note in notes]
    ids = team.remember_many([{"importance_score": 0.9} | note for note in notes])
    system.drain()
    return ids


def night(system):
    system.invoke(topology.CLUSTER, scheduled_event(system.now))
    system.drain()


def test_promotion_by_use_needs_the_importance_and_the_uses(system, team):
    importance = {"walrus": 0.85, "otter": 0.849, "heron": 0.9, "badger": 0.9}
    *_, pinned = stock(
        system, team, [{"content": name, "importance_score": each} for name, each in importance.items()]
    )
    team.bulk("pin", [pinned])
    for query in ("walrus otter heron badger", "walrus otter heron badger", "walrus otter badger"):
        team.search(query, mode="keyword")
    night(system)
    assert team.contents(memory_type="semantic") == {"walrus"}


def test_a_cluster_becomes_one_memory_in_a_members_words_and_stays_undone(system, team):
    members = stock(system, team, SAME)
    preview = team.run("promote", dry_run=True)
    assert ([set(each["source_ids"]) for each in preview["would_promote"]], team.stats()["memories"]) == (
        [set(members)],
        3,
    )
    assert team.run("promote")["promoted"] == preview["promoted"] == 1
    system.drain()
    (merged,) = team.memories()
    assert (merged["content"], merged["memory_type"], merged["summary_by"]) == (
        SAME[0],
        "semantic",
        "extractive",
    )
    assert set(merged["metadata"]["merged_from"]) == set(members)
    assert team.run("promote")["promoted"] == 0
    ok(team.act(merged["id"], "unmerge"))
    night(system)
    assert team.contents() == set(SAME)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("the pool limit is 20", "the pool limit is 50"),
        ("The pool limit is twenty.", "The pool limit is thirty."),
        ("The cache is safe to flush.", "The cache is not safe to flush."),
        ("The cache is safe to flush.", "The cache is unsafe to flush."),
        ("Tracing is enabled in staging.", "Tracing is disabled in staging."),
        ("Run migrations before the deploy.", "Run migrations after the deploy."),
        ("Releases go out on Tuesday.", "Releases go out on Thursday."),
        ("Alice reviews the work of Bob.", "Bob reviews the work of Alice."),
        ("Alice owns the billing service.", "Carol owns the billing service."),
        ("The audit log is retained for 30 days.", "The audit log is retained for 30 months."),
        ("Alert when the error rate is > 10 percent.", "Alert when the error rate is < 10 percent."),
        ("Back up the staging database each night.", "Back up the production database each night."),
        ("We are migrating from mysql to postgres.", "We are migrating from postgres to mysql."),
        ("Releases are frozen in December.", "Releases are frozen in December, except hotfixes."),
        ("The export failed on a full disk.", "The export failed on a full disk. Quillon cleared it."),
        ("The deploy runs each night.", "The deploy runs every night."),
        ("The fix is in db_pool.py", "The fix is in db_conn.py"),
        ("接続プールの上限は二十です", "接続プールの上限は五十です"),
    ],
)
def test_statements_that_differ_are_not_merged_however_close(system, team, one, other):
    team.configure(dedup_cosine_threshold=0.5)
    stock(system, team, [one, other, other])
    night(system)
    assert sorted((each["content"], each["kind"]) for each in team.memories()) == sorted(
        [(one, "note"), (other, "merge")]
    )


@pytest.mark.parametrize(
    "apart",
    [
        {"user_id": "bob"},
        {"agent_id": "ci"},
        {"repo": "a/b"},
        {"namespace": "ops"},
        {"importance_score": 0.79},
        {"expires_at": "2999-01-01"},
        {"memory_type": "semantic"},
        {"actor": "Asha"},
        {"url": "https://wiki.example/freeze"},
        {"thread": "OPS-1"},
        {"source": "wiki"},
        {"source_ref": "page-7"},
        {"metadata": {"approved_by": "finance"}},
        {"occurred_at": "2020-01-01"},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_the_same_words_are_not_merged_across(system, team, apart):
    stock(system, team, [SAME[0], {"content": SAME[0], **apart}])
    assert team.run("promote")["promoted"] == 0


def test_a_mean_at_the_threshold_is_enough_but_a_pin_holds_a_memory_out(system, team):
    *_, pinned = stock(system, team, [{"content": SAME[0], "importance_score": 0.8}, SAME[0], SAME[0]])
    team.bulk("pin", [pinned])
    night(system)
    assert sorted(each["kind"] for each in team.memories()) == ["merge", "note"]


def test_the_merge_has_the_text_with_every_search_term_and_all_that_its_members_share(system, team):
    shared = {"actor": "Asha", "url": "https://wiki.example/a", "thread": "OPS-1", "source": "wiki"}
    texts = {"a": "Retries need a backoff on pagerduty.", "b": "Retries need a backoff on PagerDuty."}
    stock(system, team, [{"content": text, "tags": [tag], **shared} for tag, text in texts.items()])
    night(system)
    (merged,) = team.memories()
    assert merged.items() >= (shared | {"kind": "merge", "content": texts["b"]}).items()
    assert (sorted(merged["tags"]), team.found("pager", mode="keyword")) == (["a", "b"], [texts["b"]])


def test_no_tag_is_lost_to_a_merge(system, team):
    notes = [{"content": SAME[0], "tags": [f"{side}{n}" for n in range(MAX_TAGS)]} for side in "ab"]
    stock(system, team, notes)
    assert team.run("promote")["promoted"] == 0


@pytest.mark.parametrize("is_source", [True, False])
def test_no_link_is_lost_to_a_merge(system, team, is_source):
    linked, _, other = stock(system, team, [SAME[0], SAME[0], "Ship whenever you like."])
    source, target = (linked, other) if is_source else (other, linked)
    ok(team.act(source, "links", target_id=target, relation="contradicts"))
    assert (team.run("promote")["promoted"], len(team.every("/v1/contradictions"))) == (0, 1)


@pytest.mark.parametrize("change", ["deleted", "edited"])
def test_a_cluster_is_dissolved_when_a_member_changes_at_its_source(system, team, change):
    team.configure(promotion_threshold=0.3)
    team.connect("slack")
    for ts in (slack.TS, "1772618999.000100"):
        slack.deliver(team, slack.message(SAME[0], ts=ts))
    system.drain()
    assert team.run("promote")["by_clustering"] == 1
    slack.deliver(team, slack.deletion() if change == "deleted" else slack.edit("Never mind.", 60))
    assert [each["kind"] for each in team.memories()] == ["event"] * (1 if change == "deleted" else 2)
    assert len(team.found("frozen", mode="keyword")) == 1


def test_it_asks_the_index_once_for_each_important_memory_and_resumes(system, team, monkeypatch):
    asked, around = [], vectors.around
    monkeypatch.setattr(vectors, "around", lambda *given: asked.append(1) or around(*given))
    for module, name, value in [
        (promotion, "BATCH", 2),
        (passes, "REQUEST_BUDGET_MS", 0),
        (vectors, "SCANNED_PASSAGES", 5),
        (vectors, "MIN_GRAPHED_PASSAGES", 5),
    ]:
        monkeypatch.setattr(module, name, value)
    stock(system, team, [{"content": f"chatter {n}", "importance_score": 0.3} for n in range(40)])
    stock(system, team, [f"Shard {n} is in Dublin." for n in range(5)] * 2)
    assert team.run("promote")["continues_as_jobs"]
    system.drain()
    assert (len(team.memories(kinds="merge")), len(asked)) == (5, 5)
