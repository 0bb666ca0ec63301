"""Restore, promote, bulk actions, merges, links, provenance, feedback and neighbours."""

import uuid
from datetime import timedelta

import pytest

from tests.support import github
from tests.support.client import invalid, ok, refused

POOL = "The connection pool holds twenty connections for each pod."


def merge(team, ids, content="merged", route="merge"):
    return team.post(f"/v1/memory/{route}", json={"source_ids": ids, "content": content})


def test_a_restored_memory_is_found_again_in_every_mode(system, team):
    (memory,) = team.remember_many([POOL])
    ok(team.delete(f"/v1/memory/{memory}"))
    system.drain()
    assert [each["deleted_because"] for each in team.memories(deleted=True)] == ["request"]
    for _ in range(2):
        assert ok(team.act(memory, "restore"))["deleted_at"] is None
    system.drain()
    assert team.found("pool", mode="keyword") == team.found("database", mode="vector") == [POOL]
    refused(team.new_key(role="reader").get("/v1/memory?deleted=true"), 403, "forbidden")


def test_restoring_a_correction_makes_it_supersede_again(team):
    ids = [team.remember("limit 1")["id"]]
    ids += [team.remember("limit 2", supersedes=ids[0])["id"]]
    ids += [team.remember("limit 3", supersedes=ids[1])["id"]]
    steps = [("delete", 1, 3), ("delete", 2, 1), ("restore", 2, 3), ("restore", 1, 3), ("delete", 2, 2)]
    for action, which, current in steps:
        team.bulk(action, [ids[which]])
        assert team.contents() == {f"limit {current}"}


def test_an_expiry_can_be_moved_removed_and_undone(system, team):
    soon = (system.now + timedelta(hours=1)).isoformat()
    kept, lapsed = team.remember_many([{"content": name, "expires_at": soon} for name in ("kept", "lapsed")])
    assert "expires_at" in invalid(team.patch(f"/v1/memory/{kept}", json={"expires_at": "2001-01-01"}))
    ok(team.patch(f"/v1/memory/{kept}", json={"expires_at": None}))
    system.advance(hours=2)
    assert team.contents() == {"kept"}
    assert ok(team.act(lapsed, "restore"))["expires_at"] is None
    assert team.contents() == {"kept", "lapsed"}


def test_what_its_source_deleted_cannot_be_restored(team):
    team.connect_github()
    ok(team.deliver("issues", github.event("opened", issue=github.issue())))
    (memory,) = team.memories()
    ok(team.delete(f"/v1/memory/{memory['id']}"))
    ok(team.deliver("issues", github.event("deleted", issue=github.issue())))
    assert "source" in refused(team.act(memory["id"], "restore"), 409, "conflict")


def test_a_promoted_memory_is_semantic(team):
    (memory,) = team.remember_many([POOL])
    assert ok(team.act(memory, "promote"))["memory_type"] == "semantic"
    assert team.found("pool", filters={"memory_type": "semantic"}) == [POOL]


def test_bulk_gives_each_id_its_outcome(system, team):
    alice = team.new_key(user_id="alice")
    own, shared, bobs = team.remember_many(
        [{"content": "a", "user_id": user} for user in ("alice", None, "bob")]
    )
    for action in ("pin", "unpin", "delete", "restore"):
        items = alice.bulk(action, [own, shared, bobs, str(uuid.uuid4())])
        outcomes = [item["error"]["code"] if item["error"] else item["outcome"] for item in items]
        assert outcomes == ["done", "forbidden", "not_found", "not_found"]
        assert alice.bulk(action, [own, own])[1]["outcome"] == "unchanged"
        assert (len(team.memories(pinned=True)), team.stats()["deleted"]) == (
            action == "pin",
            action == "delete",
        )
    assert "ids" in invalid(team.post("/v1/memory/bulk", json={"action": "pin", "ids": [own] * 501}))


def test_a_merge_keeps_its_lineage_and_can_be_undone(system, team):
    team.connect_github()
    event = ok(team.deliver("issues", github.event("opened", issue=github.issue())))["event_id"]
    (opened,) = team.memories()
    note = team.remember("a note", repo=opened["scope"]["repo"].upper(), tags=["own"], importance_score=0.8)
    members = [opened["id"], note["id"]]
    merged = ok(merge(team, members), 201)
    assert (merged["kind"], merged["memory_type"], merged["importance_score"]) == ("merge", "semantic", 0.8)
    assert (merged["source_events"], merged["tags"]) == ([event], [*opened["tags"], "own"])
    assert (team.contents(), team.stats()["deleted"]) == ({"merged"}, 2)

    provenance = ok(team.get(f"/v1/memory/{merged['id']}/provenance?include_payloads=true"))
    assert [(each["id"], each["relation"]) for each in provenance["chain"][1:]] == [
        (each, "merged_from") for each in members
    ]
    assert [(each["id"], each["payload"]["action"]) for each in provenance["events"]] == [(event, "opened")]
    refused(
        team.new_key().get(f"/v1/memory/{merged['id']}/provenance?include_payloads=true"), 403, "forbidden"
    )

    assert set(ok(team.act(merged["id"], "unmerge"))["restored"]) == set(members)
    assert team.contents() == {opened["content"], "a note"}
    refused(team.act(note["id"], "unmerge"), 409, "conflict")


@pytest.mark.parametrize("apart", [{"user_id": "bob"}, {"repo": "a/b"}, {"namespace": "other"}])
def test_a_merge_crosses_no_scope_or_namespace(team, apart):
    ids = team.remember_many(["one", {"content": "two", **apart}])
    refused(merge(team, ids), 409, "conflict")
    assert "once" in invalid(merge(team, ids[:1] * 2))
    refused(merge(team, [ids[0], str(uuid.uuid4())]), 404, "not_found")
    assert (team.stats()["memories"], team.stats()["deleted"]) == (2, 0)


def test_merging_a_correction_does_not_bring_back_what_it_corrected(team):
    old = team.remember("stale")["id"]
    ok(merge(team, [team.remember("fresh", supersedes=old)["id"], team.remember("other")["id"]]))
    assert team.contents() == {"merged"}


def test_generalizing_needs_three_scopes_and_hides_each_from_the_others(team):
    users = ["alice", "alice", "bob", None, "carol"]
    ids = team.remember_many(
        [{"content": f"{user} uses uv", "user_id": user, "tags": ["tools", str(user)]} for user in users]
    )
    assert "2 distinct" in refused(merge(team, ids[:4], route="generalize"), 422, "evidence_check_failed")
    general = ok(merge(team, ids, "People use uv", "generalize"), 201)
    assert (set(general["scope"].values()), general["memory_type"], general["tags"]) == (
        {None},
        "semantic",
        ["tools"],
    )
    assert team.stats()["memories"] == 6

    bob = team.new_key(user_id="bob")
    for route in ("provenance", "links"):
        text = bob.get(f"/v1/memory/{general['id']}/{route}").text
        assert [each for each in ids if each in text] == ids[2:4]
    refused(merge(bob, ids, route="generalize"), 403, "forbidden")


def test_links_are_listed_from_both_ends_while_both_are_visible(team):
    one, two, elsewhere = team.remember_many(["one", "two", {"content": "three", "namespace": "other"}])
    link = ok(team.act(one, "links", target_id=two, relation="supports"), 201)
    assert ok(team.act(one, "links", target_id=two, relation="supports")) == link
    assert team.every(f"/v1/memory/{one}/links") == team.every(f"/v1/memory/{two}/links") == [link]
    invalid(team.act(one, "links", target_id=one))
    invalid(team.act(one, "links", target_id=two, relation="merged_from"))
    refused(team.act(one, "links", target_id=elsewhere), 409, "conflict")
    team.bulk("delete", [two])
    assert team.every(f"/v1/memory/{one}/links") == []
    team.bulk("restore", [two])
    ok(team.delete(f"/v1/memory/{one}/links/{link['id']}"), 204)
    assert team.every(f"/v1/memory/{two}/links") == []


def test_provenance_survives_a_loop_and_withholds_deleted_text(team):
    one, two = team.remember_many(["one", "withdrawn"])
    for source, target in [(one, two), (two, one)]:
        ok(team.act(source, "links", target_id=target, relation="derived_from"))
    team.bulk("delete", [two])
    assert [each["content"] for each in ok(team.get(f"/v1/memory/{one}/provenance"))["chain"]] == [
        "one",
        None,
    ]


def test_feedback_settles_a_near_tie_and_no_amount_of_it_beats_relevance(system, team):
    reader = team.new_key(role="reader")
    first, second, off = team.remember_many([POOL, POOL, "Lunch is served by the pool."])
    system.drain()

    def ask():
        reply = reader.search("connection pool size", record_access=False)
        return reply["query_id"], {hit["memory"]["id"]: hit["score"] for hit in reply["results"]}

    query, before = ask()
    assert list(before) == [second, first, off]
    rated = [ok(reader.act(first, "feedback", query_id=query, rating=1))["feedback"] for _ in range(2)]
    assert rated[0] == rated[1] > 0
    for _ in range(12):
        ok(reader.act(off, "feedback", query_id=ask()[0], rating=1))
    after = ask()[1]
    assert list(after) == [first, second, off]
    assert before[off] < after[off] < before[off] * 1.051
    assert ok(reader.act(first, "feedback", query_id=query, rating=0))["feedback"] == 0
    invalid(reader.act(first, "feedback", query_id=query, rating=2))
    refused(reader.act(first, "feedback", query_id=str(uuid.uuid4()), rating=1), 404, "not_found")


def test_similar_gives_visible_neighbours_and_counts_as_no_use(system, team):
    like = "Each pod's connection pool has twenty connections."
    team.remember_many(
        [
            like,
            "Lunch is at noon.",
            {"content": POOL, "user_id": "bob"},
            {"content": POOL, "namespace": "other"},
        ]
    )
    system.drain()
    (unembedded,) = team.remember_many([POOL])
    alice = team.new_key(user_id="alice")
    for _ in range(2):
        items = ok(alice.get(f"/v1/memory/{unembedded}/similar"))["items"]
        assert [each["content"] for each in items] == [like, "Lunch is at noon."]
        assert items[0]["similarity"] > 0.85 > items[1]["similarity"]
        system.drain()
    assert len(ok(alice.get(f"/v1/memory/{unembedded}/similar?min_similarity=0.8"))["items"]) == 1
    assert {memory["access_count"] for memory in team.memories()} == {0}


def test_a_near_duplicate_warning_says_how_to_recover(team):
    first, second = team.remember(POOL), team.remember(POOL)
    assert first["advice"] is None
    assert f"supersedes: {first['id']}" in second["advice"]


def test_a_long_memory_gets_an_extractive_summary_that_an_edit_clears(system, team):
    sentences = [f"Step {n} drains the billing queue." for n in range(60)]
    long, short = team.remember_many([" ".join(sentences), POOL])
    system.drain()
    summary = team.memory(long)["summary"]
    assert (team.memory(long)["summary_by"], team.memory(short)["summary"]) == ("extractive", None)
    assert 100 < len(summary) <= 400
    assert {f"{each.rstrip('.')}." for each in summary.split(". ")} <= set(sentences)
    assert ok(team.patch(f"/v1/memory/{long}", json={"content": "short"}))["summary"] is None


def test_a_merge_is_as_late_and_as_lasting_as_its_members(team):
    first = {"content": "Deploys are on Monday", "occurred_at": "2026-01-01"}
    second = {"content": "Deploys moved to Friday", "occurred_at": "2026-06-01", "expires_at": "2999-01-01"}
    body = {
        "source_ids": team.remember_many([first, second]),
        "content": "Deploys moved from Monday to Friday",
    }
    assert ok(team.post("/v1/memory/merge", json=body))["expires_at"] is None
    assert team.found("deploys", as_of="2026-02-01") == []


def test_provenance_withholds_the_text_of_what_has_expired(system, team):
    old = team.remember("lapsing", expires_at=(system.now + timedelta(hours=1)).isoformat())
    path = f"/v1/memory/{team.remember('lasting', supersedes=old['id'])['id']}/provenance"
    for shown in ("lapsing", None):
        assert [each["content"] for each in ok(team.get(path))["chain"]] == ["lasting", shown]
        system.advance(hours=2)
