"""Decay, pruning and purging, under a clock that the test moves."""

from datetime import timedelta

import pytest
from psycopg.types.json import Jsonb

from memoryops.lifecycle import decay, passes
from memoryops_functions import topology
from memoryops_runtime.events import scheduled_event
from tests.support import github, jira
from tests.support.client import ME, invalid, ok, refused


@pytest.fixture
def team(team):
    team.configure(pruning_enabled=True, purge_pruned=True)
    return team


def night(system):
    system.invoke(topology.DECAY, scheduled_event(system.now))
    system.drain()


def scores(team):
    return {memory["content"]: memory["decay_score"] for memory in team.memories()}


@pytest.mark.parametrize(
    ("half_life", "days", "expected"),
    [
        (30, 0, 0.8),
        (30, 30, 0.4),
        (30, 60, 0.2),
        (1, 0.5, 0.8 / 2**0.5),
        (1, 40_000, 0),
        (3650, 3650, 0.4),
        (30, -5, 0.8),
    ],
)
def test_decay_follows_the_formula(system, team, half_life, days, expected):
    team.configure(decay_half_life_days=half_life, pruning_enabled=False)
    team.remember("note", importance_score=0.8)
    team.remember("tiny", importance_score=5e-324)
    system.advance(days=days)
    night(system)
    assert scores(team) == pytest.approx({"note": expected, "tiny": 0}, abs=1e-8)


def test_it_counts_from_the_later_of_arrival_and_last_use(system, team):
    team.remember("back-filled", importance_score=0.8, occurred_at="2001-01-01")
    team.remember("used", importance_score=0.8)
    system.advance(days=30)
    team.search("used", mode="keyword")
    system.advance(days=30)
    night(system)
    assert scores(team) == pytest.approx({"back-filled": 0.2, "used": 0.4})


@pytest.mark.parametrize("exemption", ["pinned", "overridden", "semantic"])
def test_what_is_exempt_neither_decays_nor_is_pruned(system, team, exemption):
    kind = "semantic" if exemption == "semantic" else "episodic"
    memory = team.remember(exemption, importance_score=0.05, memory_type=kind)
    if edit := {"pinned": {"pinned": True}, "overridden": {"importance_score": 0.05}}.get(exemption):
        ok(team.patch(f"/v1/memory/{memory['id']}", json=edit))
    system.advance(days=400)
    night(system)
    assert scores(team) == {exemption: 0.05}


def test_openings_chunks_and_drafts_are_never_pruned(system, team):
    team.connect_github(), team.connect("jira")
    for delivery in github.small_week():
        ok(team.deliver(*delivery))
    jira.deliver(team, jira.event("jira:issue_created", issue=jira.issue()))
    team.save("guide.md", "# Walrus\n\nFeed it.")
    team.new_key(role="proposer").remember("a draft")
    openings = {each["content"] for each in team.memories() if each["metadata"]["event"].endswith(".opened")}
    assert 2 <= len(openings) < team.stats()["memories"]
    system.advance(days=400)
    night(system)
    assert team.contents(include_drafts=True) == {*openings, "a draft"}
    assert len(team.memories(kinds="chunk")) == 1


def test_pruning_starts_just_below_the_threshold_and_a_restore_starts_the_clock_again(system, team):
    (memory,) = team.remember_many([{"content": "note", "importance_score": 0.4}])
    system.advance(days=60, seconds=-1)
    assert team.run("decay")["pruned"] == 0
    system.advance(seconds=2)
    assert team.run("decay")["pruned"] == 1
    assert team.found("note") == []
    ok(team.act(memory, "restore"))
    night(system)
    assert scores(team) == pytest.approx({"note": 0.4})


def test_pruning_a_correction_does_not_bring_back_what_it_corrected(system, team):
    old = team.remember("stale", memory_type="semantic")["id"]
    team.remember("fresh", supersedes=old)
    for _ in range(2):
        system.advance(days=100)
        night(system)
        assert team.contents() == set()


def test_a_preview_changes_nothing_and_agrees_with_the_pass(system, team):
    lapse = (system.now + timedelta(days=1)).isoformat()
    team.remember_many(
        [
            {"content": "weak", "importance_score": 0.3},
            "middling",
            {"content": "lapsing", "expires_at": lapse},
        ]
    )
    team.bulk("delete", team.remember_many(["gone"]))
    before = team.memories()
    at = (system.now + timedelta(days=60)).isoformat()
    preview = team.run("decay", dry_run=True, at=at)
    assert [each["content"] for each in preview["would_prune"]] == ["weak"]
    assert team.run("decay", dry_run=True, at=at, config={"pruning_threshold": 0.2})["pruned"] == 2
    assert team.memories() == before
    assert invalid(team.post(f"{ME}/decay", json={"at": at})).startswith("at:")
    system.advance(days=2)
    expired = team.run("decay")["expired"]
    system.advance(days=58)
    done = team.run("decay") | {"expired": expired}
    for name, count in {"updated": 2, "pruned": 1, "expired": 1, "purged": 2}.items():
        assert preview[name] == done[name] == count


def test_purging_waits_its_time_and_spares_what_is_held_merged_or_cited(system, team):
    plain, held, one, two, cited, withdrawn = team.remember_many(
        [*"abcd", {"content": "e", "importance_score": 0}, "f"]
    )
    citing = team.remember("citing", memory_type="semantic")["id"]
    for target in (cited, withdrawn):
        ok(team.act(citing, "links", target_id=target, relation="derived_from"))
    merged = ok(team.post("/v1/memory/merge", json={"source_ids": [one, two], "content": "merged"}))["id"]
    system.sql("UPDATE memories SET governance = %s WHERE id = %s", Jsonb({"legal_hold": True}), held)
    team.bulk("delete", [plain, held, withdrawn])
    team.run("decay")

    def deleted():
        return {memory["id"] for memory in team.memories(deleted=True)}

    system.advance(days=30, seconds=-1)
    assert team.run("decay")["purged"] == 0
    system.advance(seconds=2)
    assert (team.run("decay")["purged"], deleted()) == (2, {held, one, two, cited})
    refused(team.act(plain, "restore"), 404, "not_found")
    team.bulk("delete", [merged, citing])
    assert (team.run("decay")["purged"], deleted()) == (3, {held, merged, citing})


def test_no_replay_redelivery_or_import_brings_back_what_was_purged(system, team):
    team.configure(purge_after_days=0)
    team.connect_github()

    def label(name, day):
        issue = github.issue(updated_at=f"2026-03-0{day}T10:00:00Z")
        ok(team.deliver("issues", github.event("labeled", issue=issue, label={"name": name})))

    ok(team.deliver("issues", github.event("opened", issue=github.issue())))
    label("bug", 1)
    team.bulk("delete", [memory["id"] for memory in team.memories()])
    assert team.run("decay")["purged"] == 2
    label("bug", 1)
    team.backfill("github", [github.issue()])
    team.run("replay")
    system.drain()
    assert system.count("memories WHERE kind = 'event'") == 0
    label("urgent", 2)
    assert len(team.memories()) == 1


def test_an_unreadable_config_falls_back_with_a_warning(system, team, logs):
    team.remember("note", importance_score=0.8)
    system.sql(
        "UPDATE workspaces SET config = %s", Jsonb({"decay_half_life_days": "soon", "pruning_threshold": 9})
    )
    system.advance(days=30)
    night(system)
    assert scores(team) == pytest.approx({"note": 0.4})
    assert ["decay_half_life_days", "pruning_threshold"] in [
        log.get("fields") for log in logs() if log["level"] == "WARNING"
    ]


def test_a_long_pass_goes_on_as_one_job_that_resumes(system, team, monkeypatch):
    monkeypatch.setattr(decay, "BATCH", 2)
    monkeypatch.setattr(passes, "REQUEST_BUDGET_MS", 0)
    team.remember_many([f"note {n}" for n in range(7)])
    system.drain()
    system.advance(days=30)

    def decayed():
        return sum(score < 0.3 for score in scores(team).values())

    reply = team.run("decay")
    assert (reply["updated"], reply["continues_as_jobs"], decayed()) == (2, True, 2)
    refused(team.post(f"{ME}/decay"), 409, "conflict")
    system.invoke(topology.DECAY, scheduled_event(system.now))
    system.deliver_one_step(*system.take_messages())
    assert decayed() == 4
    assert [(job["kind"], job["status"]) for job in team.every(f"{ME}/jobs")] == [("decay", "running")]
    system.drain()
    assert (decayed(), team.every(f"{ME}/jobs")) == (7, [])


def test_a_pass_leaves_it_to_the_sweep_before_lambda_would_halt_its_chain(system, team, monkeypatch):
    monkeypatch.setattr(decay, "BATCH", 1)
    team.remember_many(list("abcdefghijklmnopqrst"))
    system.drain()
    system.invoke(topology.DECAY, scheduled_event(system.now))
    chain = 0
    while messages := system.take_messages():
        system.deliver_one_step(*messages)
        chain += 1
    assert 1 < chain < 16
    system.sweep()
    system.drain()
    assert team.stats()["pending_jobs"] == 0


def test_a_memory_stays_superseded_when_its_correction_is_purged(system, team):
    old, other = (team.remember(text, memory_type="semantic")["id"] for text in ("stale", "other"))
    team.remember("fresh", supersedes=old)
    for _ in ("pruned", "purged"):
        system.advance(days=100)
        night(system)
    assert ok(team.get(f"/v1/memory/{old}"))["superseded_by"] is None
    refused(team.post("/v1/memory/merge", json={"source_ids": [old, other], "content": "x"}), 409, "conflict")
    refused(team.post("/v1/memory", json={"content": "x", "supersedes": old}), 409, "conflict")


def test_an_asset_is_not_pruned_even_after_an_edit(system, team):
    wrapped, _ = team.remember_many(["provable", "ordinary"])
    team.anchor(wrapped)
    ok(team.patch(f"/v1/memory/{wrapped}", json={"content": "provable, and edited"}))
    system.advance(days=100)
    night(system)
    assert team.contents() == {"provable, and edited"}
