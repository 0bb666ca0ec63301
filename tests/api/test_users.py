"""One user's memories do not reach a query that names no user."""

import pytest

from tests.support import github
from tests.support.client import invalid, ok, ref, refused
from tests.support.mcp import call_tool, tool_error

USERS = [None, "alice", "bob"]
ASKED_AND_SEEN = [({}, {None}), ({"user_id": "bob"}, {None, "bob"}), ({"all_users": True}, set(USERS))]
THEME = "The editor's theme is dark."


@pytest.fixture
def themes(system, team):
    """The same note of nobody, of Alice and of Bob, as its user by its id."""
    ids = team.remember_many([{"content": THEME, "user_id": user, "tags": [f"of-{user}"]} for user in USERS])
    system.drain()
    return dict(zip(ids, USERS, strict=True))


def considered(team, query, **fields):
    trace = team.retrieve(query, include_trace=True, **fields)["trace"]
    assert ok(team.get(f"/v1/retrieve/trace/{trace['query_id']}"))["candidates"] == trace["candidates"]
    return {each["memory_id"] for each in trace["candidates"]}


@pytest.mark.parametrize(("asked", "seen"), ASKED_AND_SEEN)
def test_a_query_sees_the_shared_memories_and_those_of_the_users_it_names(team, themes, asked, seen):
    reply = team.search("theme", **asked)
    assert {themes[each["memory"]["id"]] for each in reply["results"]} == seen
    assert {themes[each] for each in considered(team, "theme", **asked)} == seen
    assert reply["total"] == team.retrieve("theme", token_budget=1, **asked)["over_budget"] == len(seen)


def test_lists_show_every_users_and_a_bound_key_names_its_user(team, themes):
    assert {themes[each["id"]] for each in team.memories()} == set(USERS)
    assert len(team.every("/v1/tags", type="tag")) == 3
    for key, seen in [({"user_id": "bob"}, {None, "bob"}), ({"agent_id": "a"}, {None})]:
        assert {themes[each] for each in considered(team.new_key(**key), "theme")} == seen


def test_all_users_is_refused_to_a_bound_key_and_beside_a_user(team, themes):
    bob, (shared, _, bobs) = team.new_key(user_id="bob"), themes
    question = {"query": "theme"}
    for path, body in [("/v1/memory/search", question), ("/v1/retrieve", question), ("/v1/reflect", {})]:
        body = body | {"all_users": True}
        assert "all_users" in refused(bob.post(path, json=body), 403, "forbidden")
        assert "all_users" in invalid(team.post(path, json=body | {"user_id": "bob"}))
        ok(team.new_key(agent_id="a").post(path, json=body))
    for path in (f"/v1/memory/{shared}/similar", f"/v1/memory/{bobs}/similar", "/v1/entities/find/x"):
        refused(bob.get(path, params={"all_users": True}), 403, "forbidden")
    assert bob.found("theme", all_users=False) == [THEME, THEME]


def test_the_ledger_says_that_a_query_asked_for_all_users(system, team):
    team.search("theme")
    team.search("theme", all_users=True)
    rows = system.sql("SELECT diff FROM ledger_details WHERE diff::text LIKE '%%all_users%%'")
    assert rows == [{"diff": {"all_users": True}}]


def test_a_thread_passes_over_a_users_memory(system, team):
    said = [("Which broker?", None), ("An aside.", "bob"), ("The second.", None)]
    question, aside, answer = team.remember_many(
        [{"content": text, "thread": "t", "user_id": user} for text, user in said]
    )
    team.remember_many([f"Message queue note {n}." for n in range(60)])
    system.drain()
    for asked, following in [({}, {answer}), ({"all_users": True}, {aside, answer})]:
        found = considered(team, "which message broker?", **asked)
        assert found & {question, aside, answer} == {question, *following}


def test_no_link_leads_to_a_users_memory(team):
    team.connect_github()
    ok(team.deliver("pull_request", github.event("opened", pull_request=github.pull_request(body="OPS-12"))))
    linked = team.remember("I doubt acme/api#8.", user_id="bob")["id"]
    everyones = considered(team, "OPS-12", mode="keyword", all_users=True)
    assert linked in everyones
    assert considered(team, "OPS-12", mode="keyword") == everyones - {linked}


def test_remarks_name_and_quote_nothing_of_a_user(team):
    note, doubt = team.remember_many(["The owner is Asha.", {"content": "It is not.", "user_id": "bob"}])
    ok(team.act(doubt, "links", target_id=note, relation="contradicts"))
    team.state("api", "status", "quokka", user_id="bob", valid_from="2026-01-01", derived_from=[note])
    team.state("api", "status", "wombat", user_id="bob", valid_from="2026-02-01")
    team.state("owner", "is", "Asha", derived_from=[doubt])

    bobs = team.retrieve("owner", mode="keyword", user_id="bob")["context"]
    for remark in (f"Contradicted by {ref(doubt)}", f"Evidence: {ref(doubt)}", 'Now: "api status: wombat"'):
        assert remark in bobs
    for ask in (team.retrieve, team.search):
        reply = str(ask("owner", mode="keyword"))
        assert "The owner is Asha." in reply
        assert [each for each in (doubt, ref(doubt), "quokka", "wombat") if each in reply] == []


def test_a_write_is_advised_only_of_its_own_users_memories_and_the_shared(team, themes):
    for user in ("bob", None):
        stored = team.remember(THEME, user_id=user)
        assert {themes[each["id"]] for each in stored["near_duplicates"]} == {None, user}
    items = [{"content": "Lunch is at noon.", "user_id": user} for user in ("bob", None, "bob")]
    batch = ok(team.post("/v1/memory/batch", json={"items": items}))["items"]
    assert [len(each["near_duplicates"]) for each in batch] == [0, 0, 2]


def test_similar_gives_the_memorys_own_users_and_the_shared(team, themes):
    def users(client, memory_id, **params):
        items = ok(client.get(f"/v1/memory/{memory_id}/similar", params=params))["items"]
        return {each["scope"]["user_id"] for each in items}

    shared, _, bobs = themes
    assert (users(team, shared), users(team, shared, all_users=True)) == (set(), {"alice", "bob"})
    assert users(team.new_key(user_id="alice"), shared) == {"alice"}
    team.remember(THEME, user_id="bob")
    assert (users(team, bobs), users(team, bobs, all_users=True)) == ({None, "bob"}, set(USERS))


@pytest.mark.parametrize(("asked", "seen"), ASKED_AND_SEEN)
def test_reflection_reads_the_users_that_it_names_and_keeps_each_apart(system, team, asked, seen):
    team.remember_many([{"content": THEME, "user_id": user} for user in USERS * 3])
    system.drain()
    created = ok(team.post("/v1/reflect", json=asked))["created"]
    assert (len(created), {each["scope"]["user_id"] for each in created}) == (len(seen), seen)
    for each in created:
        assert [team.memory(cited)["scope"] for cited in each["derived_from"]] == [each["scope"]] * 3


def test_a_users_entity_is_found_only_for_that_user_and_names_no_shared_fact(team):
    ok(team.post("/v1/entities", json={"name": "Project Quokka", "aliases": ["api"], "user_id": "bob"}))
    refused(team.get("/v1/entities/find/api"), 404, "not_found")
    for asked in ({"user_id": "bob"}, {"all_users": True}):
        assert ok(team.get("/v1/entities/find/api", params=asked))["name"] == "Project Quokka"
    assert team.state("api", "status", "up")["subject"] == "api"
    assert team.state("api", "status", "up", user_id="bob")["subject"] == "Project Quokka"


def test_extraction_keeps_to_the_user_of_its_source(system, team, hosted):
    hosted.says = lambda _: {
        "facts": [{"subject": "José", "predicate": "team", "object": "ops", "excerpt": "", "confidence": 1}],
        "entities": [{"name": "José", "entity_type": "person", "excerpt": "", "confidence": 1}],
    }
    team.configure(llm_provider="openai")
    for user in ("bob", None):
        team.remember("José is in ops.", user_id=user, importance_score=0.9)
        system.drain()
    drafts = [(each["kind"], each["scope"]["user_id"]) for each in team.every("/v1/drafts")]
    assert drafts == [("fact", "bob"), ("entity", "bob"), ("fact", None), ("entity", None)]


@pytest.mark.parametrize(("asked", "seen"), ASKED_AND_SEEN)
def test_the_tools_that_search_or_browse_follow_the_rule(team, themes, asked, seen):
    def call(tool, **arguments):
        return call_tool(team, tool, **arguments, **asked)

    for reply in (call("memory_search", query="theme"), call("memory_list")):
        assert {themes[each["id"]] for each in reply["memories"]} == seen
    assert {each["name"] for each in call("list_tags")["items"]} == {f"of-{user}" for user in seen}
    for user in USERS:
        team.state("editor", "font", f"of {user}", user_id=user)
    facts = {f"editor font: of {user}" for user in seen}
    assert {each["content"] for each in call("fact_query", subject="editor")["items"]} == facts
    hits = call("memory_retrieve", query="font", filters={"kinds": ["fact"]})["memories"]
    assert {each["content"] for each in hits} == facts


def test_the_tool_for_duplicates_shows_users_memories_only_when_asked(team, themes):
    shared, *_ = themes
    assert call_tool(team, "memory_similar")["groups"] == []
    assert call_tool(team, "memory_similar", id=shared)["memories"] == []
    assert [each["size"] for each in call_tool(team, "memory_similar", all_users=True)["groups"]] == [3]
    assert len(call_tool(team, "memory_similar", id=shared, all_users=True)["memories"]) == 2


@pytest.mark.parametrize(
    "tool", ["memory_retrieve", "memory_search", "memory_list", "list_tags", "fact_query", "reflect"]
)
def test_the_tools_refuse_all_users_as_rest_does(team, tool):
    asked = {"all_users": True} | ({"query": "theme"} if tool in ("memory_retrieve", "memory_search") else {})
    assert tool_error(team.new_key(user_id="bob"), tool, **asked)[0] == "forbidden"
    assert tool_error(team, tool, user_id="bob", **asked)[0] == "validation_error"
    assert len(team.every("/v1/history", success=False)) == 2
