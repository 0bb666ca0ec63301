import re
import uuid
from datetime import timedelta

import pytest

from memoryops.workspaces import credentials
from memoryops_functions import topology
from tests.support.client import ADMIN_TOKEN, ME, invalid, ok, refused

KEYED_ROUTES = [
    route for function in topology.FUNCTIONS for route in function.routes if "api_key" in route.auth
]
ROLES = ["reader", "proposer", "writer", "admin"]
# Written out apart from the code, so that a new route or a changed role has to be decided here too.
LEAST_ROLE = {
    "reader": "retrieval.retrieve retrieval.trace retrieval.search memory.list memory.get memory.history"
    " workspace.get workspace.stats memory.similar memory.feedback memory.provenance link.list tag.list"
    " namespace.list namespace.get namespace.duplicates document.get document.list fact.list fact.get"
    " entity.list entity.get entity.find cognitive.list cognitive.get draft.list contradiction.list graph.get"
    " graph.health governance.build asset.get asset.status anchor.list",
    "proposer": "memory.create memory.batch fact.create entity.create cognitive.create knowledge.reflect",
    "writer": "memory.edit memory.delete event.backfill memory.restore memory.promote"
    " memory.bulk memory.merge memory.generalize memory.unmerge link.create link.delete"
    " namespace.create namespace.delete document.save document.delete fact.invalidate fact.restore"
    " entity.merge entity.unmerge draft.approve draft.reject draft.auto_review contradiction.resolve"
    " history.record asset.create asset.verify",
    "admin": "workspace.delete workspace.configure workspace.reindex workspace.replay key.create"
    " key.list key.revoke integration.create"
    " integration.rotate integration.list integration.delete dlq.list dlq.retry dlq.discard"
    " workspace.decay workspace.promote job.list namespace.edit workspace.export workspace.import"
    " audit.list audit.verify audit.head audit.replay history.list history.stats erasure.erase erasure.list"
    " approval.create approval.list approval.revoke anchor.create",
}


def call(client, route):
    path = re.sub(r"{\w+\+?}", str(uuid.uuid4()), route.path.replace("{workspace_id}", "me"))
    return client.request(route.method, path)


def test_every_route_admits_exactly_the_roles_it_should(system, team):
    needed = {name: role for role, names in LEAST_ROLE.items() for name in names.split()}
    for role in ROLES:
        client = team.new_key(role=role)
        for route in KEYED_ROUTES:
            allowed = ROLES.index(role) >= ROLES.index(needed[route.endpoint])
            status = call(client, route).status_code
            assert status in ((200, 400, 404) if allowed else (403,)), (role, route)
    for route in KEYED_ROUTES:
        refused(call(system.anonymous, route), 401, "unauthorized")


@pytest.mark.parametrize("key_hasher", [credentials._hasher], ids=["real"])
def test_a_key_is_a_writer_by_default_and_is_stored_only_as_argon2id(system, team):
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
    system.sql("UPDATE api_keys SET secret_hash = %s", credentials.hash_key("another key"))
    refused(team.get(ME), 401, "unauthorized")


def test_the_admin_token_replaces_a_lost_key_and_opens_nothing_else(system, team):
    operator, path = {"X-Admin-Token": ADMIN_TOKEN}, f"/v1/workspaces/{team.workspace_id}"
    issued = ok(
        system.anonymous.post(f"{path}/keys", json={"name": "new", "role": "admin"}, headers=operator)
    )
    assert ok(team.using(issued["key"]).get(ME))["id"] == team.workspace_id
    refused(system.anonymous.get(f"{path}/stats", headers=operator), 401, "unauthorized")
    absent = system.anonymous.post(
        f"/v1/workspaces/{uuid.uuid4()}/keys", json={"name": "x"}, headers=operator
    )
    refused(absent, 404, "not_found")


def test_a_key_bound_to_a_namespace_reaches_nothing_outside_it(team):
    outside = team.remember("pool size outside")
    trace = team.search("pool")["query_id"]
    bound = team.new_key(namespace="Ops")
    assert bound.remember("pool size inside")["namespace"] == "ops"
    assert bound.found("pool") == ["pool size inside"]
    assert bound.stats()["memories"] == 1
    refused(bound.get("/v1/memory", params={"namespace": "default"}), 403, "forbidden")
    refused(bound.get(f"/v1/retrieve/trace/{trace}"), 404, "not_found")
    for method, suffix in [("GET", ""), ("DELETE", ""), ("GET", "/history")]:
        refused(bound.request(method, f"/v1/memory/{outside['id']}{suffix}"), 404, "not_found")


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
