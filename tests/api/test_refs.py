"""A memory's ref is taken wherever its id is."""

import uuid
from itertools import count
from typing import get_args, get_type_hints

import pytest
from pydantic import BaseModel

from memoryops.core.refs import places_in
from memoryops.memories import store
from memoryops.platform.connection import Connection
from memoryops.platform.ids import new_id
from memoryops_functions.http.openapi import all_endpoints
from memoryops_functions.rpc.catalogue import SETS
from tests.support.client import ME, invalid, ok, refused
from tests.support.mcp import call_tool, list_tools, tool_error

UNKNOWN = "m0123abcde"
# The ids of other things than memories. Any other field that takes a UUID must take a ref.
OTHER_IDS = {"workspace_id", "query_id", "link_id", "key_id", "job_id", "approval_id"}
OTHER_PLACES = {("audit.replay", "id"), ("contradiction.resolve", "id")}


def ref(memory_id):
    return f"m{memory_id[-9:]}"


def uuid_places(part, place=()):
    if part is uuid.UUID:
        yield place
    elif isinstance(part, type) and issubclass(part, BaseModel):
        for name, field in part.model_fields.items():
            yield from uuid_places(field.annotation, (*place, name))
    else:
        for each in get_args(part):
            yield from uuid_places(each, place)


@pytest.fixture
def same_ending(monkeypatch):
    """Every new memory has the ref UNKNOWN."""
    serial = count(1)
    monkeypatch.setattr(
        store, "new_id", lambda: uuid.UUID(f"{new_id().hex[:20]}{next(serial):03x}{UNKNOWN[1:]}")
    )


def test_every_request_field_that_names_a_memory_takes_a_ref():
    lacking = [
        (endpoint.name, *place)
        for endpoint in all_endpoints().values()
        if endpoint.takes
        for place in uuid_places(endpoint.takes)
        if place not in places_in(endpoint.takes) and place[-1] not in OTHER_IDS
    ]
    assert set(lacking) == OTHER_PLACES


def test_every_tool_passes_a_ref_on(team):
    """A `MemoryId` would not: it is for use cases, and a tool needs `IdOrRef`."""
    lacking = [
        (tool.name, *place)
        for tools in SETS.values()
        for tool in tools
        for place in uuid_places(get_type_hints(tool.run)["asked"])
        if place[-1] not in OTHER_IDS
    ]
    assert lacking == []
    forget = list_tools(team)["memory_forget"]["inputSchema"]["properties"]
    assert forget["id"] == forget["ids"]["items"] == {"type": "string"}


def test_a_memory_shows_its_ref_and_an_export_does_not(team):
    stored = team.remember("The pool limit is 20.")
    shown = [stored, team.memory(stored["id"]), *team.memories(), *team.retrieve("pool limit")["memories"]]
    assert [each["ref"] for each in shown] == [ref(stored["id"])] * 4
    assert not any("ref" in line for line in team.exported())


def test_a_ref_in_a_path_or_a_query_string(team):
    (its_id,) = team.remember_many(["The pool limit is 20."])
    for path in ("{}", "{}/history", "{}/provenance", "{}/links", "{}/similar"):
        by_id, by_ref = (ok(team.get(f"/v1/memory/{path.format(each)}")) for each in (its_id, ref(its_id)))
        assert by_ref == by_id
    assert ok(team.patch(f"/v1/memory/{ref(its_id)}", json={"pinned": True}))["id"] == its_id
    query_id = team.retrieve("pool limit")["query_id"]
    assert ok(team.act(ref(its_id), "feedback", query_id=query_id, rating=1))["memory_id"] == its_id
    assert its_id in team.get("/v1/graph", params={"around": ref(its_id)}).text
    ok(team.delete(f"/v1/memory/{ref(its_id)}"), 204)
    assert ok(team.act(ref(its_id), "restore"))["id"] == its_id


def test_refs_and_ids_mix_in_lists(team):
    one, two, three = team.remember_many(["One.", "Two.", "Three."])
    outcomes = team.bulk("pin", [ref(one), two, UNKNOWN])
    assert [(each["id"], each["outcome"]) for each in outcomes[:2]] == [(one, "done"), (two, "done")]
    assert (ref(outcomes[2]["id"]), outcomes[2]["error"]["code"]) == (UNKNOWN, "not_found")
    twice = {"source_ids": [one, ref(one)], "content": "Both."}
    assert "each memory once" in invalid(team.post("/v1/memory/merge", json=twice))
    merged = ok(team.post("/v1/memory/merge", json=twice | {"source_ids": [one, ref(two)]}))
    assert set(ok(team.act(merged["ref"], "unmerge"))["restored"]) == {one, two}
    team.erase(memory_ids=[ref(three)])
    assert team.contents() == {"One.", "Two."}


def test_supersedes_and_links_take_refs(team):
    one, two, three, four = team.remember_many(["One.", "Two.", "Three.", "Four."])
    assert ok(team.act(ref(one), "links", target_id=ref(two), relation="supports"))["target_id"] == two
    team.remember("Un.", supersedes=ref(one))
    items = [{"content": "Deux.", "supersedes": each} for each in (ref(two), UNKNOWN, "m12")]
    stored, unknown, malformed = ok(team.post("/v1/memory/batch", json={"items": items}))["items"]
    assert team.memory(two)["superseded_by"] == stored["id"]
    assert (unknown["error"]["code"], malformed["error"]["code"]) == ("not_found", "validation_error")
    ok(team.send_lines([{"content": "Trois.", "supersedes": ref(three)}]))
    call_tool(team, "memory_store", items=[{"content": "Quatre.", "supersedes": ref(four)}])
    assert team.contents() == {"Un.", "Deux.", "Trois.", "Quatre."}


def test_facts_drafts_and_assets_are_memories(team):
    (evidence,) = team.remember_many(["Ada owns billing."])
    fact = team.state("billing", "owner", "Ada", derived_from=[ref(evidence), evidence])
    assert ok(team.get(f"/v1/facts/{ref(fact['id'])}"))["id"] == fact["id"]
    draft = team.new_key(role="proposer").remember("Lunch is at noon.")
    assert ok(team.post(f"/v1/drafts/{draft['ref']}/approve", json={"force": True}))["status"] == "approved"
    ual = team.wrap(ref(evidence))["ual"]
    assert ok(team.get(f"/v1/assets/{ref(evidence)}"))["ual"] == ual


def test_tools_take_refs(team):
    one, two = team.remember_many(["Ada owns billing.", "Two."])
    assert call_tool(team, "memory_get", id=ref(one))["id"] == one
    call_tool(team, "memory_similar", id=ref(one))
    call_tool(
        team, "fact_record", subject="billing", predicate="owner", object="Ada", derived_from=[ref(one)]
    )
    assert call_tool(team, "asset_wrap", memory_id=ref(one))["ual"].endswith(one)
    assert call_tool(team, "memory_forget", id=ref(two))["items"] == [{"id": two, "outcome": "done"}]
    assert "id: must be a memory's id" in str(tool_error(team, "memory_get", id="m12"))


def test_the_ledger_has_ids_and_is_filtered_by_refs(team):
    one, _ = team.remember_many(["One.", "Two."])
    team.memory(ref(one))
    refused(
        team.patch(f"/v1/memory/{ref(one)}", json={"pinned": True}, headers={"If-Match": "7"}),
        409,
        "conflict",
    )
    entries = team.every(f"{ME}/audit", target_id=ref(one))
    assert [(each["action"], each["target_id"]) for each in entries] == [
        ("memory.edit", one),
        ("memory.get", one),
    ]
    assert team.every("/v1/history", memory_id=ref(one)) == team.every("/v1/history", memory_id=one) != []


def test_case_and_white_space_are_as_for_an_id(team):
    (one,) = team.remember_many(["One."])
    team.wrap(one)
    for spelled in (str.upper, "%20{}%20".format):
        for route in ("memory", "assets"):
            by_id, by_ref = (team.get(f"/v1/{route}/{spelled(each)}") for each in (one, ref(one)))
            assert by_ref.status_code == by_id.status_code


def test_text_that_looks_like_a_ref_stays(team):
    (one,) = team.remember_many(["One."])
    fields = {"content": ref(one), "tags": [ref(one)]}
    assert ok(team.patch(f"/v1/memory/{ref(one)}", json=fields)).items() >= fields.items()


def test_a_hidden_memory_is_as_an_unknown_one(system, team):
    private = team.remember("Private.", user_id="ada")
    elsewhere = team.remember("Elsewhere.", namespace="other")
    foreign = system.anonymous.new_workspace("others").remember("Foreign.")
    bound = team.new_key(role="writer", namespace="default", user_id="bob")
    absent = refused(bound.get(f"/v1/memory/{uuid.uuid4()}"), 404, "not_found")
    for hidden in (private["ref"], elsewhere["ref"], foreign["ref"], UNKNOWN):
        assert refused(bound.get(f"/v1/memory/{hidden}"), 404, "not_found") == absent
        (outcome,) = bound.bulk("delete", [hidden])
        assert outcome["id"] == f"00000000-0000-0000-0000-000{hidden[1:]}"
        assert outcome["error"]["message"] == absent


def test_a_ref_that_fits_two_acts_on_neither(team, same_ending):
    one, _ = team.remember_many(["One.", "Two."])
    message = refused(team.delete(f"/v1/memory/{UNKNOWN}"), 409, "conflict")
    assert message == f"The ref {UNKNOWN} fits more than one memory. Give the full id instead."
    refused(team.post("/v1/memory/bulk", json={"action": "delete", "ids": [one, UNKNOWN]}), 409, "conflict")
    assert team.contents() == {"One.", "Two."}


def test_a_hidden_memory_does_not_make_a_ref_fit_two(team, same_ending):
    shared = team.remember("Shared.")
    team.remember("Private.", user_id="ada")
    team.remember("For billing only.", governance={"purposes": ["billing"]})
    assert team.new_key(role="reader", user_id="bob").memory(UNKNOWN)["id"] == shared["id"]


def test_refs_cost_one_round_trip_and_ids_none(team, monkeypatch):
    ids = team.remember_many(["One.", "Two.", "Three."])
    sent, exchange = [], Connection.exchange

    def recording(connection, statements, deadline):
        sent.append(str([getattr(each.query, "sql", each.query) for each in statements]))
        exchange(connection, statements, deadline)

    def trips(given):
        sent.clear()
        team.bulk("unpin", given)
        return len(sent), sum("find_refs" in each for each in sent)

    monkeypatch.setattr(Connection, "exchange", recording)
    usual, look_ups = trips(ids)
    assert look_ups == 0
    assert trips([ref(each) for each in ids]) == (usual + 1, 1)


def test_a_repeat_by_ref_gets_the_first_reply(team):
    one, two = team.remember_many(["One.", "Two."])
    once = {
        "json": {"source_ids": [ref(one), ref(two)], "content": "Both."},
        "headers": {"Idempotency-Key": "1"},
    }
    assert ok(team.post("/v1/memory/merge", **once)) == ok(team.post("/v1/memory/merge", **once))
