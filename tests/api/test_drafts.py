"""The draft gate, the evidence check, and what an LLM proposes."""

import pytest

from memoryops.knowledge.evidence import holds
from memoryops_functions import topology
from tests.support.client import invalid, ok, refused

SOURCE = "The Payments API is owned by José, and its pool limit is 200."


@pytest.fixture
def proposer(team):
    return team.new_key(role="proposer")


@pytest.fixture
def cited(team):
    return [team.remember(SOURCE)["id"]]


def decide(client, draft, action="approve", **body):
    return client.post(f"/v1/drafts/{draft['id']}/{action}", json=body)


def propose_each_kind(proposer, cited, word):
    bodies = {
        "memory": {"content": f"{SOURCE} {word}", "tags": [word]},
        "facts": {"subject": "Payments API", "predicate": "status", "object": word, "derived_from": cited},
        "entities": {"name": "Payments API", "aliases": [word], "derived_from": cited},
        "cognitive": {"type": "belief", "content": f"Payments {word}", "derived_from": cited},
    }
    return [ok(proposer.post(f"/v1/{route}", json=body), 201) for route, body in bodies.items()]


def test_no_read_shows_a_draft_or_a_rejected_record_by_default(system, team, proposer, cited):
    fact = team.state("Payments API", "status", "live", derived_from=cited)
    entity = ok(team.post("/v1/entities", json={"name": "Payments API"}))
    hidden = [
        *propose_each_kind(proposer, cited, "quokka"),
        *(rejected := propose_each_kind(proposer, cited, "numbat")),
    ]
    assert {each["status"] for each in hidden} == {"draft"}
    for each in rejected:
        ok(decide(team, each, "reject", reason="no"))
    system.drain()

    kinds = "event,note,merge,chunk,fact,entity,cognitive"
    extra = {
        "memory.list": {"kinds": kinds},
        "tag.list": {"kinds": kinds},
        "fact.list": {"history": True},
        "graph.get": {"history": True},
    }
    reads = [
        route
        for function in topology.FUNCTIONS
        for route in function.routes
        if route.method == "GET" and not route.endpoint.startswith(("draft.", "audit.", "history."))
    ]
    texts = [
        team.get("/v1/entities/find/quokka").text,
        team.get("/v1/graph", params={"around": cited[0], "depth": 3}).text,
    ]
    for route in reads:
        for record in (
            [*cited, fact["id"], entity["id"], *(each["id"] for each in hidden)]
            if "{id}" in route.path
            else [None]
        ):
            path = (
                route.path.replace("{workspace_id}", "me")
                .replace("{name}", "default")
                .replace("{name+}", "Payments API")
            )
            texts.append(team.get(path.replace("{id}", str(record)), params=extra.get(route.endpoint)).text)
    for mode in ("hybrid", "keyword", "vector"):
        reply = team.retrieve("Payments API status", mode=mode, include_trace=True, as_of="2999-01-01")
        texts += [str(reply), str(team.search("quokka numbat", mode=mode))]
    texts += [str(team.remember(SOURCE)), team.post("/v1/reflect", json={"min_evidence": 2}).text]
    for secret in ("quokka", "numbat", *(each["id"] for each in hidden)):
        assert not [text for text in texts if secret in text]
    assert team.values("Payments API", "status") == ["live"]
    assert [len(team.every("/v1/drafts", status=status)) for status in ("draft", "rejected")] == [4, 4]


def test_a_proposer_can_neither_approve_nor_replace(team, proposer, cited):
    current = team.state("Payments API", "assignee", "Asha")
    draft = proposer.state("Payments API", "assignee", "José", derived_from=cited)
    for response in (
        decide(proposer, draft),
        proposer.post("/v1/drafts/auto-review"),
        proposer.post(f"/v1/facts/{current['id']}/invalidate"),
        proposer.post("/v1/memory", json={"content": "x", "supersedes": cited[0]}),
        proposer.post("/v1/entities", json={"name": "x", "status": "approved"}),
    ):
        refused(response, 403, "forbidden")
    assert (
        team.values("Payments API", "assignee"),
        team.values("Payments API", "assignee", status="draft"),
    ) == (["Asha"], ["José"])
    before = ok(team.get(f"/v1/facts/{draft['id']}?include_drafts=true"))["recorded_at"]
    assert ok(decide(team.new_key(), draft))["status"] == "approved"
    assert (
        team.values("Payments API", "assignee"),
        team.values("Payments API", "assignee", known_at=before),
    ) == (["José"], ["Asha"])
    refused(decide(team, draft, "reject", reason="late"), 409, "conflict")


@pytest.mark.parametrize(
    ("route", "body", "fault"),
    [
        ("facts", {"subject": "payments api", "predicate": "owner", "object": "JOSÉ"}, None),
        ("facts", {"subject": "Billing", "predicate": "owner", "object": "José"}, "subject"),
        ("facts", {"subject": "Payments API", "predicate": "pool_limit", "object": "20"}, "object"),
        ("entities", {"name": "josé"}, None),
        ("entities", {"name": "Joseph"}, "name"),
        (
            "cognitive",
            {"type": "belief", "content": "It is busy.", "evidence_excerpt": "pool  limit is 200"},
            None,
        ),
        ("cognitive", {"type": "belief", "content": "It is busy.", "evidence_excerpt": "is busy"}, "excerpt"),
        ("cognitive", {"type": "belief", "content": "It is busy."}, "excerpt"),
    ],
)
def test_approval_checks_the_evidence_and_force_is_in_the_ledger(
    system, team, proposer, cited, route, body, fault
):
    draft = ok(proposer.post(f"/v1/{route}", json=body | {"derived_from": cited}))
    if fault:
        assert fault in refused(decide(team, draft), 422, "evidence_check_failed")
        refused(decide(team.new_key(), draft, force=True), 403, "forbidden")
    assert ok(decide(team, draft, force=bool(fault)))["review"]["forced"] == bool(fault)
    assert ok(team.get(f"/v1/{route}/{draft['id']}"))["status"] == "approved"
    (entry,) = system.sql(
        """SELECT diff FROM ledger_entries JOIN ledger_details ON entry_id = id
           WHERE action = 'draft.approve' AND target_id = %s""",
        draft["id"],
    )
    assert entry["diff"]["force"] == bool(fault)


def test_a_draft_or_a_deleted_memory_is_no_evidence(team, proposer, cited):
    drafts = [
        proposer.state("Payments API", "owner", "José", derived_from=each)
        for each in ([proposer.remember(SOURCE)["id"]], cited, [])
    ]
    team.bulk("delete", cited)
    for draft in drafts:
        refused(decide(team, draft), 422, "evidence_check_failed")
    assert invalid(decide(team, drafts[0], "reject")).startswith("reason")


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        ("in 2026", "20", False),
        ("is 20.5", "20", False),
        ("1,200", "200", False),
        ("is 20.", "20", True),
        ("担当は田中です", "田中", True),
        ("c++ (a.b)", "(A.B)", True),
        ("axb", "a.b", False),
    ],
)
def test_what_a_text_holds(text, phrase, expected):
    assert holds(text, phrase) == expected


def test_auto_review_approves_rejects_and_holds(team, proposer, cited):
    sure, unsure, wrong = (
        proposer.state("Payments API", predicate, value, confidence=confidence, derived_from=cited)["id"]
        for predicate, value, confidence in [
            ("owner", "José", 0.9),
            ("limit", "200", 0.89),
            ("owner", "Asha", 0.1),
        ]
    )
    note = proposer.remember("a note")["id"]
    expected = {"approved": [sure], "rejected": [wrong], "held": [unsure, note], "next_cursor": None}
    for dry_run in (True, False):
        assert ok(team.post("/v1/drafts/auto-review", json={"dry_run": dry_run})) == expected
    assert [each["id"] for each in team.every("/v1/drafts")] == [unsure, note]
    assert "object" in team.every("/v1/drafts", status="rejected")[0]["review"]["reason"]
    ok(decide(team, {"id": note}))
    assert "a note" in team.contents()


def test_an_llm_proposes_drafts_with_excerpts_once(system, team, hosted):
    def fact(value, excerpt="owned by José", confidence=0.95):
        return {
            "subject": "Payments API",
            "predicate": "owner",
            "object": value,
            "excerpt": excerpt,
            "confidence": confidence,
        }

    entity = {"name": "José", "entity_type": "Person", "excerpt": "José", "confidence": 1}
    hosted.says = lambda _: {
        "facts": [fact("José"), fact("Asha", "made up"), fact(""), fact("x", confidence=7)],
        "entities": [entity],
    }
    team.configure(llm_provider="openai")
    source, *_ = team.remember_many([SOURCE, SOURCE, {"content": "trivial", "importance_score": 0.2}])
    for _ in range(2):
        system.drain()
        team.run("reindex")
    drafts = [
        (
            each["content"],
            each["metadata"]["evidence_excerpt"],
            each["evidence"][0]["id"],
            each["evidence_check"],
        )
        for each in team.every("/v1/drafts")
    ]
    assert drafts == [
        ("Payments API owner: José", "owned by José", source, "passes"),
        ("Payments API owner: Asha", None, source, "fails"),
        ("José (person)", "José", source, "passes"),
    ]
    assert (len(hosted.asked), team.every("/v1/facts")) == (2, [])


def test_a_memory_that_was_corrected_is_no_evidence(team, proposer):
    old = team.remember("ZZ-3 is assigned to Asha")["id"]
    team.remember("ZZ-3 is assigned to Chen", supersedes=old)
    draft = proposer.state("ZZ-3", "assignee", "Asha", derived_from=[old])
    refused(decide(team, draft, "approve"), 422, "evidence_check_failed")
