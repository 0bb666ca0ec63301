"""Entities, beliefs, reflection, contradictions and the graph."""

import pytest

from memoryops.knowledge import reflection
from memoryops.memories.likeness import contradict
from tests.support import github
from tests.support.client import invalid, ok, ref, refused

REPEATED = [
    "The nightly export failed because the disk was full.",
    "Nightly export failed again: the disk was full.",
    "A full disk made the nightly export fail.",
]


def entity(team, name, **fields):
    return ok(team.post("/v1/entities", json={"name": name, **fields}), 201)


def believe(team, content, **fields):
    return ok(team.post("/v1/cognitive", json={"type": "belief", "content": content, **fields}), 201)


def reflect(client, **body):
    return ok(client.post("/v1/reflect", json=body))


def score(team, query, memory_id, **fields):
    hits = team.search(query, record_access=False, **fields)["results"]
    return next(hit for hit in hits if hit["memory"]["id"] == memory_id)


def test_an_entity_is_found_by_any_name_and_a_merge_can_be_undone(team):
    api, old = (
        entity(team, "Payments API", aliases=["acme/payments"]),
        entity(team, "Checkout", aliases=["till"]),
    )
    assert entity(team, "payments api", aliases=["Zahlungen"])["id"] == api["id"]
    (
        team.state("Payments API", "status", "up"),
        team.state("ACME/payments", "status", "down"),
        team.state("till", "owner", "Asha"),
    )

    def find(name):
        return ok(team.get(f"/v1/entities/find/{name}"))["id"]

    assert ([find(name) for name in ("ZAHLUNGEN", "acme/payments")], team.values("Zahlungen", "status")) == (
        [api["id"]] * 2,
        ["down"],
    )
    merged = ok(team.post(f"/v1/entities/{old['id']}/merge", json={"target_id": api["id"]}))
    assert set(merged["aliases"]) == {"acme/payments", "Zahlungen", "Checkout", "till"}
    ok(team.post(f"/v1/entities/{api['id']}/merge", json={"target_id": old["id"]}))
    assert (find("till"), team.values("Payments API", "owner"), len(team.every("/v1/entities"))) == (
        api["id"],
        ["Asha"],
        1,
    )
    assert team.search("till", mode="keyword")["results"][0]["memory"]["id"] == api["id"]

    assert ok(team.post(f"/v1/entities/{old['id']}/unmerge"))["aliases"] == ["till"]
    assert (find("till"), team.values("Payments API", "owner")) == (old["id"], [])
    invalid(team.post(f"/v1/entities/{api['id']}/merge", json={"target_id": api["id"]}))
    refused(
        team.post(
            f"/v1/entities/{entity(team, 'x', user_id='bob')['id']}/merge", json={"target_id": api["id"]}
        ),
        409,
        "conflict",
    )
    ok(team.delete(f"/v1/memory/{old['id']}"))
    refused(team.get("/v1/entities/find/till"), 404, "not_found")


@pytest.mark.parametrize("fate", ["deleted", "purged", "superseded", "reworded", "extended", "pruned"])
def test_a_belief_is_flagged_when_its_evidence_is_withdrawn(system, team, fate):
    team.configure(purge_after_days=0)
    note = team.remember("The cache drops keys under load.", importance_score=0 if fate == "pruned" else 0.5)[
        "id"
    ]
    belief = believe(team, "The cache is unreliable.", derived_from=[note], evidence_excerpt="drops keys")
    assert not belief["evidence_withdrawn"]
    if fate in ("deleted", "purged"):
        team.bulk("delete", [note])
    elif fate == "superseded":
        team.remember("It was the client.", supersedes=note)
    elif fate != "pruned":
        ok(
            team.patch(
                f"/v1/memory/{note}",
                json={"content": "It is fine." if fate == "reworded" else "It drops keys a lot."},
            )
        )
    if fate in ("purged", "pruned"):
        team.run("decay"), team.run("decay")
    is_flagged = fate not in ("extended", "pruned")
    assert len(team.every("/v1/cognitive", evidence_withdrawn=True)) == is_flagged
    assert ("evidence has been withdrawn" in team.retrieve("unreliable cache")["context"]) == is_flagged


@pytest.mark.parametrize("budget", [10_000, 0], ids=["in one call", "one memory a call"])
def test_reflection_observes_what_repeats_and_adds_nothing_when_run_again(system, team, monkeypatch, budget):
    monkeypatch.setattr(reflection, "BUDGET_MS", budget)

    def run(after=None):
        reply = reflect(team, after=after, all_users=True)
        return [
            *reply["created"],
            *reply["strengthened"],
            *(run(reply["next_cursor"]) if reply["next_cursor"] else []),
        ]

    evidence = team.remember_many(REPEATED)
    team.remember_many(
        [
            "The nightly export did not fail because the disk was full.",
            "Lunch is at noon.",
            "Lunch is at noon.",
            {"content": REPEATED[0], "user_id": "bob"},
        ]
    )
    system.drain()
    (observation,) = run()
    assert (observation["type"], observation["derived_from"], observation["confidence"]) == (
        "observation",
        evidence,
        0.8,
    )
    system.drain()
    before = system.count("memories"), system.count("links")
    assert (run(), (system.count("memories"), system.count("links"))) == ([], before)

    team.remember("The disk was full, so the nightly export failed.")
    (stronger,) = run()
    assert (stronger["id"], stronger["content"][:12]) == (observation["id"], "Seen 4 times")
    team.bulk("delete", [observation["id"]])
    assert run() == []


def test_reflection_sees_patterns_in_facts_and_not_in_headlines_and_a_proposers_are_drafts(system, team):
    team.connect_github()
    for number, title in enumerate(["Add a cache", "Drop the old logo", "Upgrade Python"], start=1):
        item = github.pull_request(
            number=number, title=title, body=None, requested_reviewers=[{"login": "ines"}]
        )
        ok(team.deliver("pull_request", github.event("opened", pull_request=item)))
    system.drain()
    (observation,) = reflect(team.new_key(role="proposer"))["created"]
    assert (observation["status"], "reviewer: ines" in observation["content"]) == ("draft", True)
    ok(team.post(f"/v1/drafts/{observation['id']}/approve"))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("the pool limit is 20", "The pool limit is now 50.", True),
        ("Each pod holds twenty connections.", "Each pod holds thirty connections.", True),
        ("We use Redis for locks.", "We do not use Redis for locks.", True),
        ("Tracing is enabled in staging.", "Tracing is disabled in staging.", True),
        ("Tracing is not enabled in staging.", "Tracing is disabled in staging.", False),
        ("The staging pool limit is 20.", "The production pool limit is 50.", False),
        ("Shard 1 is in Dublin.", "Shard 2 is in Dublin.", False),
        ("OPS-1 is 20 days old.", "OPS-2 is 50 days old.", False),
        ("The pool limit is 20.", "Our pool limit is 20!", False),
    ],
)
def test_what_contradicts(one, other, expected):
    assert contradict(one, other) == contradict(other, one) == expected


@pytest.mark.parametrize("found_by", ["the write", "reflection"])
def test_notes_that_disagree_are_found_marked_lowered_and_resolved(system, team, found_by):
    old = team.remember("The pool limit is 20.")["id"]
    before = score(team, "pool limit", old)
    new = team.remember("The pool limit is 50.", check_duplicates=found_by == "the write")["id"]
    system.drain()
    assert reflect(team)["contradictions"] == (found_by == "reflection")
    (found,) = team.every("/v1/contradictions")
    assert (
        [side["id"] for side in found["memories"]],
        score(team, "pool limit", old)["contradicted_by"],
    ) == ([old, new], [new])
    assert before["contradicted_by"] == []
    reply = team.retrieve("pool limit")
    assert f"(Contradicted by {ref(old)}.)" in reply["context"]
    assert [hit["score_breakdown"]["support"] < 0 for hit in reply["memories"]] == [True, True]

    route = f"/v1/contradictions/{found['id']}/resolve"
    invalid(team.post(route, json={"keep": found["id"]}))
    assert ok(team.post(route, json={"keep": new}))["kept_id"] == new
    refused(team.post(route, json={"keep": "both"}), 409, "conflict")
    assert (team.found("pool limit"), team.every("/v1/contradictions"), reflect(team)["contradictions"]) == (
        ["The pool limit is 50."],
        [],
        0,
    )
    assert score(team, "pool limit", new)["contradicted_by"] == []
    assert len(team.every("/v1/contradictions", status="resolved")) == 1


@pytest.mark.parametrize(("predicate", "values"), [("status", ["up", "down"]), ("limit", ["20", "50"])])
@pytest.mark.parametrize("kept", [0, 1])
def test_facts_that_disagree_can_be_resolved_either_way(team, predicate, values, kept):
    (
        team.state("api", "reviewer", "ines"),
        team.state("api", "reviewer", "joao"),
        team.state("api", "priority", "low"),
        team.state("api", "priority", "high"),
    )
    facts = [team.state("api", predicate, value, valid_from="2026-03-01") for value in values]
    (found,) = team.every("/v1/contradictions")
    ok(team.post(f"/v1/contradictions/{found['id']}/resolve", json={"keep": facts[kept]["id"]}))
    assert (team.values("api", predicate), team.every("/v1/contradictions")) == ([values[kept]], [])


def test_support_raises_a_rank_and_contradiction_lowers_it_for_those_who_see_the_other_end(team):
    subject, friend, foe = team.remember_many(
        ["Walruses nap on ice.", "a friend", {"content": "a foe", "user_id": "bob"}]
    )
    alice = team.new_key(user_id="alice")
    plain = score(team, "walruses", subject)["score"]
    ok(team.act(foe, "links", target_id=subject, relation="contradicts"))
    assert (
        score(team, "walruses", subject, user_id="bob")["score"]
        < plain
        == pytest.approx(score(team, "walruses", subject)["score"])
        == pytest.approx(score(alice, "walruses", subject)["score"])
    )
    assert alice.every("/v1/contradictions") == []
    ok(team.act(friend, "links", target_id=subject, relation="supports"))
    assert score(alice, "walruses", subject)["score"] > plain * 1.03


def test_the_graph_its_neighbourhoods_and_its_health(team):
    team.connect_github()
    for delivery in github.small_week()[:2]:
        ok(team.deliver(*delivery))
    comment, issue = (each["id"] for each in team.memories())
    note, orphan, doomed, private = team.remember_many(
        ["See acme/api#7", "alone", "doomed", {"content": "acme/api#7", "user_id": "bob"}]
    )
    exports = entity(team, "Exports")["id"]
    fact = team.state("exports", "owner", "Asha", derived_from=[note])["id"]
    belief = believe(team, "Asha knows.", derived_from=[fact, doomed])["id"]
    team.bulk("delete", [doomed])
    alice = team.new_key(user_id="alice")

    def graph(**params):
        reply = ok(alice.get("/v1/graph", params=params))
        assert (reply["stats"]["nodes"], reply["stats"]["edges"]) == (
            len(reply["nodes"]),
            len(reply["edges"]),
        )
        return [node["id"] for node in reply["nodes"]], {
            (each["source"], each["relation"], each["target"]) for each in reply["edges"]
        }

    nodes, edges = graph()
    assert {
        (comment, "part_of", issue),
        (note, "mentions", issue),
        (fact, "about", exports),
        (belief, "derived_from", fact),
    } <= edges
    assert not {doomed, private} & set(nodes)
    assert graph(around=belief, depth=9, direction="out", relations="derived_from")[0] == [belief, fact, note]
    assert graph(around=exports)[0] == [exports, fact]
    assert {comment, note} < set(graph(around=issue, direction="in")[0]) - {private}
    assert ok(alice.get("/v1/graph?limit=2"))["stats"]["truncated"]

    health = ok(alice.get("/v1/graph/health?hub_degree=3"))
    assert (health["nodes"], health["edges"]) == (len(nodes), len(edges))
    assert orphan in {node["id"] for node in health["orphans"]}
    assert {issue, fact} == {node["id"] for node in health["hubs"]}
    assert health["broken_links"] == [{"source": belief, "relation": "derived_from", "target": doomed}]


def test_a_success_does_not_repeat_two_failures(system, team):
    outcomes = ["1.1 succeeded", "1.2 failed", "1.3 failed"]
    team.remember_many([f"Deploy of api {outcome} in production" for outcome in outcomes])
    system.drain()
    assert ok(team.post("/v1/reflect", json={"min_evidence": 3}))["created"] == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Mount the scratch volume on build hosts.", "Unmount the scratch volume on build hosts."),
        ("We prefer redis over memcached.", "We prefer memcached over redis."),
        ("Deploy the api on Fridays.", "Avoid deploying the api on Fridays."),
        ("The pool limit is 20.", "The pool limit is 50."),
    ],
)
def test_an_opposite_is_no_evidence_for_an_observation(system, team, one, other):
    first, _, *rest = team.remember_many([one, other, one, one])
    system.drain()
    assert [each["derived_from"] for each in reflect(team)["created"]] == [[first, *rest]]


def test_an_edit_that_settles_a_contradiction_closes_it(team):
    first, _ = (team.remember(f"The pool limit is {limit}")["id"] for limit in (20, 50))
    for limit, still_open in ((30, 1), (50, 0)):
        ok(team.patch(f"/v1/memory/{first}", json={"content": f"The pool limit is {limit}"}))
        assert len(team.every("/v1/contradictions")) == still_open


def test_an_entity_is_flagged_when_evidence_that_it_gained_is_withdrawn(team):
    first, second = team.remember_many(["Checkout is a service.", "Checkout takes payments."])
    for evidence in (first, second, second):
        known = entity(team, "Checkout", derived_from=[evidence])
    assert (known["derived_from"], known["evidence_withdrawn"]) == ([first, second], False)
    team.bulk("delete", [second])
    assert ok(team.get(f"/v1/entities/{known['id']}"))["evidence_withdrawn"]
