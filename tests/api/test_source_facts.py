"""Facts and people that come straight from the sources' events."""

from itertools import permutations

import pytest

from tests.support import github, jira, linear, slack
from tests.support.client import ok

OWNERS = ["Asha", "Bruno", "Chen"]


def assignment(number, **fields):
    assignee = {"displayName": OWNERS[number]}
    if number == 0:
        return jira.event(
            "jira:issue_created", issue=jira.issue(assignee=assignee, status={"name": "Open"}, **fields)
        )
    return jira.update(
        "assignee", OWNERS[number - 1], OWNERS[number], 10 * number, assignee=assignee, **fields
    )


def minute(number):
    return f"2026-03-04T10:{number:02}:00Z"


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_who_owns_it_whatever_the_order_of_delivery(system, team, order):
    team.connect("jira")
    jira.deliver(
        team,
        jira.event(
            "jira:issue_created",
            issue=jira.issue("OPS-13", summary="The logo is blurry", assignee={"displayName": "Dara"}),
        ),
    )
    events = {}
    for number in order:
        before_the_last = system.now.isoformat()
        events[number] = jira.deliver(team, assignment(number))["event_id"]
    system.drain()

    for question in ("who owns OPS-12?", "Who is responsible for the invoices that are sent twice?"):
        for number, as_of in [(2, None), (1, minute(15)), (0, minute(5))]:
            first = team.retrieve(question, as_of=as_of)["memories"][0]
            assert (first["fact"]["object"], first["fact"]["source_events"][0]) == (
                OWNERS[number],
                events[number],
            )
    assert team.search("OPS-12")["results"][0]["memory"]["kind"] == "event"

    for number in range(3):
        known = (
            [OWNERS[max(each for each in order[:2] if each <= number)]] if min(order[:2]) <= number else []
        )
        assert (
            team.values("ops-12", "assignee", valid_at=minute(10 * number + 5), known_at=before_the_last)
            == known
        )
    blocks = team.retrieve("OPS-12 assignee")["context"].split("\n\n")
    marked = [block for block in blocks if "(Outdated" in block]
    assert [("Assignee: Bruno" in block, 'Now: "OPS-12 assignee: Chen"' in block) for block in marked] == [
        (True, True)
    ]


def test_a_late_change_splits_a_value_that_came_back_and_a_replay_adds_nothing(system, team):
    team.connect("jira")
    back = jira.update("assignee", "Bruno", "Asha", 20)
    for event in (assignment(0), back, assignment(1), jira.update("assignee", "Asha", None, 30)):
        jira.deliver(team, event)
    history = team.every("/v1/facts", predicate="assignee", history=True)
    assert [(each["object"], each["valid_from"], each["valid_to"]) for each in history] == [
        ("Asha", minute(20), minute(30)),
        ("Bruno", minute(10), minute(20)),
        ("Asha", minute(0), minute(10)),
    ]
    team.run("replay")
    system.drain()
    assert team.every("/v1/facts", predicate="assignee", history=True) == history


@pytest.mark.parametrize("step", [1, -1], ids=["in order", "reversed"])
def test_a_pull_requests_reviewers_labels_merge_and_fixes(team, step):
    team.connect_github()

    def event(action, hour, parts=(), **fields):
        item = github.pull_request(
            body="Fixes #7, and closes OPS-12. See #9.", updated_at=f"2026-03-04T{hour}:00:00Z", **fields
        )
        return github.event(action, pull_request=item, **dict(parts))

    deliveries = [
        ("pull_request", event("opened", 10, labels=[{"name": "wip"}])),
        *(
            (
                "pull_request",
                event(
                    "review_requested", 11, {"requested_reviewer": {"login": name}}, labels=[{"name": "wip"}]
                ),
            )
            for name in ("ines", "joao")
        ),
        ("pull_request_review", event("submitted", 11, {"review": github.review("approved")})),
        ("pull_request", event("review_request_removed", 12, {"requested_reviewer": {"login": "joao"}})),
        (
            "pull_request",
            event("closed", 13, merged=True, merged_by={"login": "lead"}, labels=[{"name": "docs"}]),
        ),
    ]
    for delivery in deliveries[::step]:
        ok(team.deliver(*delivery))
    assert {
        (each["predicate"], each["object"]) for each in team.every("/v1/facts", subject="acme/api#8")
    } == {
        ("status", "merged"),
        ("reviewer", "ines"),
        ("reviewer", "reviewer"),
        ("label", "docs"),
        ("merged_by", "lead"),
        ("merged_into", "main"),
        ("fixes", "acme/api#7"),
        ("fixes", "OPS-12"),
    }
    assert team.values("acme/api#8", "label", valid_at="2026-03-04T11:30:00Z") == ["wip"]
    best = team.retrieve("who reviewed acme/api#8?")["memories"][:2]
    assert {each["fact"]["object"] for each in best} == {"ines", "reviewer"}


def test_linear_and_imports_give_the_same_kinds_of_fact(system, team):
    team.connect("linear")
    linear.deliver(
        team, linear.issue(state={"name": "Todo"}, assignee={"name": "Asha"}, priorityLabel="High")
    )
    linear.deliver(
        team, linear.issue("update", 5, {"stateId": "1"}, state={"name": "Done"}, priorityLabel="High")
    )
    team.backfill("jira", [jira.issue(status={"name": "Open"}, labels=["billing"])])
    team.backfill(
        "github", [github.issue(state="open", labels=[], assignees=[{"login": "a"}, {"login": "b"}])]
    )
    team.backfill("git", [{"id": "abcdef12", "message": "Retry once\n\nFixes: OPS-12", "repo": "acme/api"}])
    system.drain()
    assert {each["content"] for each in team.every("/v1/facts")} == {
        *("WEB-3 status: Done", "WEB-3 priority: High", "OPS-12 status: Open", "OPS-12 label: billing"),
        *(
            "acme/api#7 status: open",
            "acme/api#7 assignee: a",
            "acme/api#7 assignee: b",
            "abcdef1 fixes: OPS-12",
        ),
    }


@pytest.mark.parametrize("step", [1, -1], ids=["in order", "reversed"])
def test_a_deleted_or_excluded_ticket_has_no_facts(team, step):
    team.connect("jira", exclude=["HR"])
    for event in [assignment(0), jira.event("jira:issue_deleted", 50, issue=jira.issue())][::step]:
        jira.deliver(team, event)
    jira.deliver(
        team, jira.event("jira:issue_created", issue=jira.issue("HR-1", assignee={"displayName": "Hidden"}))
    )
    assert team.every("/v1/facts", history=True) == team.found("OPS-12 Hidden", mode="keyword") == []


def test_an_address_joins_one_person_across_four_tools_and_a_name_only_proposes_it(system, team):
    for source in ("github", "slack", "jira", "linear"):
        team.connect(source)
    email = "dana@example.com"
    push = github.push()
    push["commits"][0]["author"] = {"username": "dlee", "name": "D. Lee", "email": email.upper()}
    ok(team.deliver("push", push))
    slack.deliver(
        team, {"type": "team_join", "user": {"id": "U7", "name": "dana", "profile": {"email": email}}}
    )
    jira.deliver(
        team,
        jira.event(
            "jira:issue_created",
            issue=jira.issue(assignee={"displayName": "Dana Lee", "emailAddress": email}),
        ),
    )
    linear.deliver(team, linear.issue(assignee={"id": "u1", "name": "Dana", "email": email}))
    ok(
        team.deliver(
            "issues", github.event("opened", "support-desk", issue=github.issue(assignee={"login": "dlee"}))
        )
    )

    def find(name):
        return ok(team.get(f"/v1/entities/find/{name}"))["id"]

    assert len({find(name) for name in ("dlee", "@DLEE", "slack:U7", "Dana Lee", "linear:u1", email)}) == 1
    assert {each["subject"] for each in team.every("/v1/facts", object="dlee")} == {
        "OPS-12",
        "WEB-3",
        "acme/api#7",
    }

    assert find("support-desk") != find("Support Desk")
    (proposal,) = team.every("/v1/drafts")
    assert ok(team.post("/v1/drafts/auto-review"))["held"] == [proposal["id"]]
    ok(team.post(f"/v1/drafts/{proposal['id']}/approve"))
    assert find("support-desk") == find("Support Desk")

    joined = ok(team.get("/v1/entities/find/dlee"))["merged"][0]
    ok(team.post(f"/v1/entities/{joined}/unmerge"))
    team.run("replay")
    system.drain()
    assert (ok(team.get(f"/v1/entities/{joined}"))["merged_into"], team.every("/v1/drafts")) == (None, [])
