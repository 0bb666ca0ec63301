"""Only a person, a source or a stated policy deletes, and what they did not ask for can be had again."""

import uuid
from contextlib import nullcontext
from datetime import timedelta

import pytest

from memoryops.lifecycle import namespace_removal, recovery
from memoryops.pipeline.outbox import enqueue
from tests.support import github, slack
from tests.support.client import ME, ok, refused

COMMITS = [
    {
        "id": f"{number:07x}" + "0" * 33,
        "message": f"Tune the walrus, part {number}",
        "author": {"name": "Ada"},
    }
    for number in range(1, 46)
]


def imported(system, team, commits=COMMITS[:3], **fields):
    items = team.backfill("git", commits, **fields)
    system.drain()
    return items


def test_by_default_all_is_still_found_after_ten_years(system, team):
    team.connect("slack")
    imported(system, team)
    slack.deliver(team, slack.message("The walrus is loose."))
    team.remember("We chose the walrus.", importance_score=0.01)
    before = {memory["id"] for memory in team.memories()}
    for days in (71, 31, 263, *[365] * 9):
        system.night(after_days=days)
    assert {hit["memory"]["id"] for hit in team.search("walrus")["results"]} == before
    assert (len(before), team.stats()["deleted"]) == (5, 0)


def test_decay_lowers_a_rank(system, team):
    team.remember("The walrus eats clams.", occurred_at="2026-01-01")
    system.advance(days=90)
    team.remember("The walrus eats clams.", occurred_at="2026-01-01")
    system.night()
    hits = team.search("walrus")["results"]
    assert [hit["memory"]["decay_score"] for hit in hits] == pytest.approx([0.5, 0.0625])
    assert hits[0]["score"] > hits[1]["score"]


def test_what_was_pruned_is_not_purged_and_can_be_restored(system, team):
    team.configure(pruning_enabled=True)
    memory = team.remember("The walrus.")
    for _ in range(3):
        system.night(after_days=200)
    assert team.contents() == set()
    ok(team.act(memory["id"], "restore"))
    assert team.found("walrus") == ["The walrus."]


@pytest.mark.parametrize("is_purged", [False, True])
@pytest.mark.parametrize("way", ["import", "replay", "archive"])
def test_what_was_pruned_comes_back_and_what_a_person_deleted_does_not(system, team, way, is_purged):
    team.configure(pruning_enabled=True, purge_pruned=is_purged)
    imported(system, team)
    deleted, *kept = team.memories()
    team.bulk("delete", [deleted["id"]])
    archive = team.exported()
    for _ in range(2):
        system.night(after_days=100)
    assert (team.contents(), system.count("memories WHERE kind = 'event'")) == (set(), 0 if is_purged else 2)
    if way == "import":
        team.backfill("git", COMMITS[:3])
    elif way == "replay":
        team.run("replay")
    else:
        ok(team.send_lines(archive))
    system.drain()
    assert set(team.found("walrus", filters={"kinds": ["event"]})) == {each["content"] for each in kept}


@pytest.mark.parametrize(("purge_pruned", "purged"), [(False, ["lapsing"]), (True, ["fading", "lapsing"])])
def test_a_preview_shows_what_would_be_deleted_and_then_purged(system, team, purge_pruned, purged):
    team.remember("fading")
    team.remember("lapsing", expires_at=(system.now + timedelta(days=1)).isoformat())
    team.remember("lasting", importance_score=1)
    config = {"pruning_enabled": True, "purge_pruned": purge_pruned}
    preview = team.run(
        "decay", dry_run=True, config=config, at=(system.now + timedelta(days=105)).isoformat()
    )
    assert sorted(each["content"] for each in preview["would_purge"]) == purged
    team.configure(**config)
    assert sum(system.advance(days=1) or team.run("decay")["purged"] for _ in range(105)) == preview["purged"]


def as_schema_9_left_it(system, team):
    """It purged what it pruned, and left a tombstone. Returns what was pruned."""
    team.configure(pruning_enabled=True, purge_pruned=True)
    imported(system, team, COMMITS[:4])
    deleted, erased, *pruned = team.memories()
    team.bulk("delete", [deleted["id"]])
    team.erase(memory_ids=[erased["id"]])
    system.night(after_days=80)
    system.sql(
        """INSERT INTO tombstones
           SELECT m.workspace_id, sha256(convert_to(namespace || ' ' || name, 'UTF8')), NULL, source_events
           FROM memories m JOIN record_names ON memory_id = id WHERE deleted_because = 'pruned'"""
    )
    note = team.remember("A faded note.", importance_score=0.1)
    system.night(after_days=40)
    assert (team.contents(), system.count("memories WHERE kind = 'event'")) == (set(), 0)
    return {each["content"] for each in (*pruned, note)}


@pytest.mark.parametrize("chose_pruning", [False, True])
def test_an_upgrade_brings_back_what_was_pruned_unasked(system, team, chose_pruning, monkeypatch):
    monkeypatch.setattr(recovery, "BATCH", 2)
    pruned = as_schema_9_left_it(system, team)
    team.configure(pruning_enabled=chose_pruning)
    with system.transaction(team) as tx:
        enqueue(tx, "recover", [None], "bulk")
    system.drain()
    assert team.contents() == (set() if chose_pruning else pruned)
    assert team.stats()["dead_letters"] == 0


def delete_namespace(team, name="api"):
    return ok(team.delete(f"/v1/namespaces/{name}", params={"force": True}))


def test_a_deleted_namespace_stays_empty_during_an_import_and_fills_with_the_next(system, team):
    team.backfill("git", COMMITS, namespace="api")
    first, *rest = system.take_messages()
    system.deliver_one_step(first)
    system.queue.messages += rest
    assert delete_namespace(team)["queued_events"] == 25
    for name in ("replay", "reindex"):
        team.run(name)
        system.drain()
    assert [each["name"] for each in team.every("/v1/namespaces")] == ["default"]

    assert not any(item["duplicate"] for item in imported(system, team, COMMITS, namespace="api"))
    assert len(team.memories(namespace="api")) == 45
    assert all(item["duplicate"] for item in imported(system, team, COMMITS, namespace="api"))
    delete_namespace(team)
    system.night(after_days=31)
    assert system.count("memories") == 0
    imported(system, team, COMMITS, namespace="api")
    assert len(team.memories(namespace="api")) == 45


def test_a_namespace_with_only_queued_events_is_not_empty(team):
    team.backfill("git", COMMITS[:1], namespace="api")
    assert "not empty" in refused(team.delete("/v1/namespaces/api"), 409, "conflict")


@pytest.fixture
def filled(system, team):
    """A namespace with something of each kind. Returns a function that reads it all."""
    api = team.new_key(namespace="api")
    api.save("guide.md", "# Walrus\n\nOld advice.\n\n# Seal\n\nFeed it.")
    api.save("guide.md", "# Walrus\n\nNew advice.\n\n# Seal\n\nFeed it.")
    for value, day in (("Open", "2026-01-01"), ("Done", "2026-02-01")):
        api.state("OPS-1", "status", value, valid_from=day)
    members = api.remember_many(["One walrus.", "Two walruses."])
    ok(api.post("/v1/memory/merge", json={"source_ids": members, "content": "Walruses."}))
    api.bulk("delete", api.remember_many(["Deleted before."]))
    system.drain()
    return lambda: (
        sorted(api.contents(kinds="note,merge,chunk,fact")),
        [each["path"] for each in api.every("/v1/documents")],
        api.values("OPS-1", "status"),
    )


@pytest.mark.parametrize("way", ["namespace", "one by one", "archive"])
def test_all_that_a_namespace_held_is_counted_and_can_be_restored(system, team, filled, way, monkeypatch):
    monkeypatch.setattr(namespace_removal, "RESTORE_BATCH", 2)
    before, archive = filled(), team.exported()
    counts = ok(team.get("/v1/namespaces/api"))
    assert (counts["memories"], counts["documents"], counts["knowledge"]) == (1, 1, 2)
    assert delete_namespace(team).items() >= {"deleted": 6, "documents": 1}.items()
    assert filled() == ([], [], [])
    system.night(after_days=29)
    if way == "namespace":
        assert ok(team.post("/v1/namespaces/api/restore"))["restored"] == 6
    elif way == "one by one":
        gone = team.memories(namespace="api", deleted=True, kinds="merge,chunk,fact")
        team.bulk("restore", [each["id"] for each in gone])
    else:
        ok(team.send_lines(archive))
    system.drain()
    assert filled() == before


def test_a_merge_keeps_its_members_while_its_namespace_can_be_restored(system, team, filled):
    system.night(after_days=100)
    delete_namespace(team)
    system.night(after_days=1)
    ok(team.post("/v1/namespaces/api/restore"))
    (merge,) = team.memories(namespace="api")
    assert len(ok(team.act(merge["id"], "unmerge"))["restored"]) == 2


def test_a_restored_namespace_gets_its_queued_events_and_keeps_its_expiries(system, team):
    team.remember("Lapsing.", namespace="api", expires_at=(system.now + timedelta(days=1)).isoformat())
    team.backfill("git", COMMITS[:2], namespace="api")
    delete_namespace(team)
    system.drain()
    system.advance(days=2)
    ok(team.post("/v1/namespaces/api/restore"))
    system.drain()
    assert [each["kind"] for each in team.memories(namespace="api")] == ["event"] * 2
    refused(team.post(f"/v1/namespaces/{uuid.uuid4().hex}/restore"), 404, "not_found")


def test_deleting_a_workspace_stops_its_queued_work(system, team, monkeypatch):
    team.remember_many([f"note {number}" for number in range(30)])
    team.backfill("github", [github.issue()])
    embedded = []
    monkeypatch.setattr(system.services.embedder, "embed_documents", embedded.extend)
    ok(team.delete(ME, params={"name": "team"}))
    system.drain()
    assert (embedded, system.count("memories"), system.count("jobs")) == ([], 0, 0)


@pytest.mark.parametrize(
    ("sent", "stored"),
    [("a\0b", "a\ufffdb"), ("a\ud83d b", "a\ufffd b"), ("\U0001f600 C:\\u0000", "\U0001f600 C:\\u0000")],
)
@pytest.mark.parametrize("is_down", [False, True])
def test_a_signed_webhook_with_a_broken_character_is_stored(system, team, sent, stored, is_down):
    team.connect("slack")
    with system.outage() if is_down else nullcontext():
        slack.deliver(team, slack.message(sent))
    system.drain()
    assert [each["content"].split("\n\n")[1] for each in team.memories()] == [stored]
