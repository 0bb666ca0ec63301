"""Namespaces, tags, and the scan for duplicates."""

import pytest

from memoryops.lifecycle import namespace_removal
from memoryops.retrieval import similar
from tests.support import jira
from tests.support.client import invalid, ok, refused


def counts(client):
    return {each["name"]: (each["memories"], each["deleted"]) for each in client.every("/v1/namespaces")}


def test_namespaces_are_made_listed_and_deleted_in_any_case(team):
    assert counts(team) == {"default": (0, 0)}
    assert (
        ok(team.post("/v1/namespaces", json={"name": "Ops", "description": "On call"}), 201)["name"] == "ops"
    )
    refused(team.post("/v1/namespaces", json={"name": "OPS"}), 409, "conflict")
    assert ok(team.get("/v1/namespaces/oPs"))["description"] == "On call"
    assert list(counts(team.new_key(namespace="ops"))) == ["ops"]
    refused(team.new_key(namespace="ops").get("/v1/namespaces/default"), 404, "not_found")
    ok(team.new_key().delete("/v1/namespaces/OPS"))
    refused(team.get("/v1/namespaces/ops"), 404, "not_found")
    ok(team.post("/v1/namespaces", json={"name": "ops"}), 201)


@pytest.mark.parametrize(
    "name", ["default", "Default", "%64efault", "\uff44efault", "default%20", "default.", "%2e%2e", "%00"]
)
def test_default_cannot_be_deleted_under_any_spelling(team, name):
    team.remember("kept")
    assert team.delete(f"/v1/namespaces/{name}?force=true").status_code in (400, 409)
    assert counts(team) == {"default": (1, 0)}


def test_a_namespace_that_holds_anything_needs_force_and_can_be_recovered(system, team, monkeypatch):
    monkeypatch.setattr(namespace_removal, "BATCH", 2)
    team.save("a.md", "", namespace="docs")
    assert "force" in refused(team.delete("/v1/namespaces/docs"), 409, "conflict")
    ids = team.remember_many([{"content": f"note {n}", "namespace": "ops"} for n in range(5)])
    refused(team.delete("/v1/namespaces/ops"), 409, "conflict")
    refused(team.new_key().delete("/v1/namespaces/ops?force=true"), 403, "forbidden")
    assert ok(team.delete("/v1/namespaces/ops?force=true")) == {
        "name": "ops",
        "deleted": 5,
        "documents": 0,
        "queued_events": 0,
        "continues_as_jobs": True,
    }
    ok(team.delete("/v1/namespaces/docs?force=true"))
    system.drain()
    assert (counts(team), team.stats()["deleted"]) == ({"default": (0, 0)}, 0)
    assert team.found("note", namespace="ops") == team.every("/v1/documents", namespace="docs") == []

    team.bulk("restore", ids[:1])
    team.run("reindex")
    system.drain()
    assert (counts(team)["ops"], team.stats()["deleted"]) == ((1, 4), 4)


def test_each_tag_and_entity_can_be_pasted_into_a_filter_that_gives_its_count(team):
    team.remember_many(
        [
            {"content": "See OPS-12 and db.py", "tags": ["José", "a:b"], "actor": "Doe, Jo"},
            {"content": "ops-12 is OPS-12", "tags": ["josé", "José"], "actor": "x" * 256},
            {"content": "private", "tags": ["secret"], "user_id": "bob"},
        ]
    )
    team.connect("jira")
    jira.deliver(team, jira.event("jira:issue_created", issue=jira.issue()))
    tags = team.every("/v1/tags", limit=2)
    assert [each["count"] for each in tags] == sorted((each["count"] for each in tags), reverse=True)
    assert {("José", 2), ("person:doe jo", 1), ("file:db.py", 1)} <= {
        (each["name"], each["count"]) for each in tags
    }
    for each in tags:
        field = "tags" if each["type"] == "tag" else "entities"
        assert len(team.memories(**{field: each["name"]})) == each["count"], each
    team.remember("they can be written too", tags=[each["name"] for each in tags if each["type"] == "tag"])
    assert {each["name"] for each in team.every("/v1/tags", prefix="JO", type="tag")} == {"José", "josé"}
    assert team.new_key(user_id="alice").every("/v1/tags", prefix="sec", entities="file:db.py") == []


def test_stats_lists_namespaces_and_tags_agree_after_a_thousand_deletions(team):
    def notes(user, namespace, count):
        return team.remember_many(
            [
                {"content": f"note {n}", "user_id": user, "namespace": namespace, "tags": [user]}
                for n in range(count)
            ]
        )

    doomed = [notes("alice", "default", 500), notes("alice", "ops", 500)]
    notes("alice", "ops", 7), notes("bob", "default", 120)
    team.new_key(role="proposer").remember("a draft", tags=["bob"])
    for ids in doomed:
        assert {item["outcome"] for item in team.bulk("delete", ids)} == {"done"}

    for client, expected in [
        (team, {"default": (120, 500), "ops": (7, 500)}),
        (team.new_key(user_id="bob"), {"default": (120, 0), "ops": (0, 0)}),
    ]:
        assert counts(client) == expected
        assert [client.stats()["memories"], client.stats()["deleted"]] == [
            sum(each) for each in zip(*expected.values(), strict=True)
        ]
        for name, (live, deleted) in expected.items():
            assert len(client.every("/v1/memory", namespace=name)) == live
            assert len(client.every("/v1/memory", namespace=name, deleted=True)) == deleted
            assert sum(tag["count"] for tag in client.every("/v1/tags", namespace=name)) == live


@pytest.mark.parametrize("budget", [8000, 0], ids=["in one page", "one memory a page"])
def test_the_scan_gives_each_group_once(system, team, monkeypatch, budget):
    monkeypatch.setattr(similar, "SCAN_BUDGET_MS", budget)
    pool = team.remember_many(["The pool has twenty connections.", "The pool holds twenty connections."])
    team.remember_many(["A walrus was sighted.", {"content": "Lunch is at noon.", "namespace": "other"}])
    lunch = team.remember_many(["Lunch is at noon."] * 15)
    team.bulk("delete", [lunch.pop(0)])
    system.drain()
    groups = team.every("/v1/namespaces/default/duplicates")
    assert [{memory["id"] for memory in group["memories"]} for group in groups] == [set(pool), set(lunch)]
    assert [group["size"] for group in team.every("/v1/namespaces/default/duplicates", threshold=0.995)] == [
        14
    ]
    invalid(team.get("/v1/namespaces/default/duplicates?threshold=2"))
    refused(team.get("/v1/namespaces/absent/duplicates"), 404, "not_found")
