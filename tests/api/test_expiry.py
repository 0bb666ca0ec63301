"""A memory that is past its `expires_at` or its `retain_until` is returned by no read."""

from datetime import timedelta

import pytest

from tests.support.client import ok, ref, refused
from tests.support.mcp import call_tool

THEN = {"as_of": "2021-01-01", "mode": "keyword"}


@pytest.fixture
def soon(system):
    return (system.now + timedelta(hours=1)).isoformat()


@pytest.fixture(params=["expires_at", "retain_until"])
def lapsing(request, soon):
    """The fields of an old note that ends in an hour."""
    end = {"expires_at": soon} if request.param == "expires_at" else {"governance": {"retain_until": soon}}
    return {"occurred_at": "2020-01-01", **end}


@pytest.mark.parametrize("role", ["reader", "writer", "admin"])
def test_no_read_of_any_role_returns_it(system, team, lapsing, role):
    client = team.new_key(role=role)
    old = team.remember("The quokka naps.", **lapsing)["id"]
    team.remember("The quokka eats.", **lapsing)
    new = team.remember("The wombat naps.", supersedes=old)["id"]
    query_id = client.search("quokka", **THEN)["query_id"]

    def showing():
        replies = [
            client.search("naps", **THEN),
            client.retrieve("naps", **THEN),
            call_tool(client, "memory_retrieve", query="naps", as_of=THEN["as_of"]),
            call_tool(client, "memory_list"),
            client.memories(),
            ok(client.get(f"/v1/retrieve/trace/{query_id}", params={"include_content": True})),
            ok(client.get(f"/v1/memory/{new}/provenance")),
            ok(client.get(f"/v1/memory/{new}/similar")),
            ok(client.get("/v1/graph")),
            client.get(f"/v1/memory/{old}").text,
            client.get(f"/v1/memory/{old}/history").text,
        ]
        return ["The quokka" in str(reply) for reply in replies]

    assert set(showing()) == {True}
    system.advance(hours=1)
    assert set(showing()) == {False}


def test_it_contradicts_nothing_under_as_of(system, team, lapsing):
    note = team.remember("The pool is full.", occurred_at="2020-01-01")["id"]
    doubt = team.remember("It is not.", **lapsing)["id"]
    ok(team.act(doubt, "links", target_id=note, relation="contradicts"))
    assert f"Contradicted by {ref(doubt)}" in team.retrieve("pool", **THEN)["context"]
    system.advance(hours=1)
    (hit,) = team.retrieve("pool", **THEN)["memories"]
    assert (hit["contradicted_by"], hit["score_breakdown"]["support"]) == ([], 0)


def test_a_fact_past_its_retention_is_not_quoted_under_as_of(system, team, soon):
    note = team.remember("The pool is full.", occurred_at="2020-01-01")["id"]
    evidence = team.remember("It was drained.", governance={"retain_until": soon})["id"]
    team.state("tank", "status", "full", valid_from="2020-01-01", derived_from=[note])
    team.state("tank", "status", "drained", valid_from="2020-06-01", derived_from=[evidence])
    assert 'Now: "tank status: drained"' in team.retrieve("pool", **THEN)["context"]
    system.advance(hours=1)
    assert "drained" not in str(team.retrieve("pool", **THEN))
    assert team.values("tank", "status", history=True) == ["full"]


def test_reflection_does_not_quote_it(system, team, lapsing):
    team.remember_many([{"content": "The export failed on a full disk.", **lapsing}] * 3)
    system.drain()
    system.advance(hours=1)
    assert ok(team.post("/v1/reflect", json={}))["created"] == []


def test_a_later_as_of_hides_what_will_have_expired_by_then(team, soon):
    team.remember("The pool is full.", expires_at=soon)
    assert (team.found("pool"), team.found("pool", as_of="2999-01-01")) == (["The pool is full."], [])


def test_a_retention_can_still_be_extended_and_a_held_record_looked_up(system, team, soon):
    lapsed = team.remember("Lapsed.", governance={"retain_until": soon})["id"]
    team.remember("Held.", governance={"retain_until": soon, "legal_hold": True})
    system.advance(hours=1)
    refused(team.get(f"/v1/memory/{lapsed}"), 404, "not_found")
    assert (team.contents(), team.new_key(role="reader").contents()) == ({"Held."}, set())
    ok(team.patch(f"/v1/memory/{lapsed}", json={"governance": {"retain_until": "2999-01-01"}}))
    assert team.contents() == {"Held.", "Lapsed."}
