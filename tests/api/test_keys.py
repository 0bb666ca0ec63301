import uuid
from datetime import timedelta

import pytest

from memoryops.workspaces import credentials
from tests.support.client import ADMIN_TOKEN, ME, invalid, ok, refused


@pytest.mark.parametrize("key_hasher", [credentials._hasher], ids=["real"])
def test_a_key_is_a_writer_by_default_and_is_stored_only_as_a_hash(system, team):
    issued = ok(team.post(f"{ME}/keys", json={"name": "ci"}), 201)
    assert issued["role"] == "writer"
    assert issued["key"].startswith(issued["prefix"])
    assert issued["key"] not in team.get(f"{ME}/keys").text
    (row,) = system.sql("SELECT secret_hash, k::text AS whole FROM api_keys k WHERE name = 'ci'")
    assert row["secret_hash"].startswith("$argon2id$v=19$m=65536,t=2,p=1$")
    assert issued["key"][20:] not in row["whole"]


def test_a_bearer_token_works_and_use_is_recorded(system, team):
    client = team.new_key()
    assert ok(team.get(f"{ME}/keys"))["items"][0]["last_used_at"] is None
    ok(system.anonymous.get(ME, headers={"Authorization": f"bearer {client.key}"}))
    assert ok(team.get(f"{ME}/keys"))["items"][0]["last_used_at"] is not None


def test_revocation_reaches_a_warm_process_at_once(system, team):
    client = team.new_key()
    ok(client.get(ME))
    ok(team.delete(f"{ME}/keys/{client.key_id}"), 204)
    assert "revoked" in refused(client.post("/v1/memory", json={"content": "x"}), 401, "unauthorized")
    assert system.count("memories") == 0
    assert [key["revoked"] for key in ok(team.get(f"{ME}/keys"))["items"]] == [True, False]


def test_a_key_expires(system, team):
    client = team.new_key(expires_at=(system.now + timedelta(hours=1)).isoformat())
    ok(client.get(ME))
    system.advance(hours=1)
    assert "expired" in refused(client.get(ME), 401, "unauthorized")
    assert "expires_at" in invalid(team.post(f"{ME}/keys", json={"name": "x", "expires_at": "2001-01-01"}))


def test_argon2_runs_once_for_a_good_key_and_never_for_an_unknown_one(team, monkeypatch):
    verified, real = [], credentials.matches
    monkeypatch.setattr(credentials, "matches", lambda *pair: verified.append(pair) or real(*pair))
    near_miss = team.key[:-1] + ("2" if team.key[-1] == "1" else "1")
    for key in (near_miss, "mops_nonsense", ADMIN_TOKEN):
        refused(team.using(key).get(ME), 401, "unauthorized")
    assert verified == []
    ok(team.get(ME))
    ok(team.get(ME))
    assert len(verified) == 1


def test_a_key_whose_hash_does_not_match_is_refused(system, team):
    ok(team.get(ME))
    system.sql("UPDATE api_keys SET secret_hash = %s", credentials.hash_key("another key"))
    refused(team.get(ME), 401, "unauthorized")


def test_the_admin_token_replaces_a_lost_key(system, team):
    operator, path = {"X-Admin-Token": ADMIN_TOKEN}, f"/v1/workspaces/{team.workspace_id}"
    issued = ok(
        system.anonymous.post(f"{path}/keys", json={"name": "new", "role": "admin"}, headers=operator)
    )
    assert ok(team.using(issued["key"]).get(ME))["id"] == team.workspace_id
    absent = system.anonymous.post(
        f"/v1/workspaces/{uuid.uuid4()}/keys", json={"name": "x"}, headers=operator
    )
    refused(absent, 404, "not_found")


def test_a_key_bound_to_a_namespace_writes_reads_and_counts_there(team):
    team.remember("pool size outside")
    bound = team.new_key(namespace="Ops")
    assert bound.remember("pool size inside")["namespace"] == "ops"
    assert bound.found("pool") == ["pool size inside"]
    assert bound.stats()["memories"] == 1


@pytest.mark.parametrize("field", ["agent_id", "user_id"])
def test_a_key_bound_to_a_scope_reads_what_is_shared_and_changes_only_its_own(team, field):
    shared = team.remember("theme is light")
    theirs = team.remember("theme is dark", **{field: "other"})
    bound = team.new_key(**{field: "own"})
    mine = bound.remember("theme is dark")
    assert mine["scope"][field] == "own"
    assert theirs["id"] not in {near["id"] for near in mine["near_duplicates"]}
    assert {memory["id"] for memory in bound.memories()} == {shared["id"], mine["id"]}
    refused(bound.post("/v1/retrieve", json={"query": "theme", field: "other"}), 403, "forbidden")
    refused(bound.get(f"/v1/memory/{theirs['id']}"), 404, "not_found")
    refused(bound.delete(f"/v1/memory/{shared['id']}"), 403, "forbidden")
    refused(bound.post("/v1/memory", json={"content": "x", "supersedes": shared["id"]}), 403, "forbidden")
    ok(bound.delete(f"/v1/memory/{mine['id']}"))


def test_an_admin_key_cannot_be_bound(team):
    assert "role" in invalid(team.post(f"{ME}/keys", json={"name": "x", "role": "admin", "namespace": "ops"}))


def test_a_proposers_writes_are_drafts_that_reads_leave_out(system, team):
    approved = team.remember("the limit is 20")
    proposer = team.new_key(role="proposer")
    draft = proposer.remember("the limit is 50")
    system.drain()
    assert draft["status"] == "draft"
    assert team.found("limit") == [memory["content"] for memory in team.memories()] == ["the limit is 20"]
    refused(team.get(f"/v1/memory/{draft['id']}"), 404, "not_found")
    ok(team.get(f"/v1/memory/{draft['id']}", params={"include_drafts": True}))
    assert len(team.memories(include_drafts=True)) == 2
    refused(
        proposer.post("/v1/memory", json={"content": "x", "supersedes": approved["id"]}), 403, "forbidden"
    )
