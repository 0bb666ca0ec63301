import random

import pytest

from memoryops_functions import topology
from tests.support import github, jira, linear, slack
from tests.support.client import ME, invalid, ok, refused
from tests.support.github import comment, event, issue, pull_request, review

MERGED = pull_request(merged_at=github.UPDATED, closed_at=github.UPDATED)
SAID = jira.comment()


def history(team):
    """Each record, and the webhooks that tell of it."""
    return {
        "github": (
            [issue(), comment(), MERGED, review("APPROVED")],
            lambda: [
                ok(team.deliver("issues", event("opened", issue=issue()))),
                ok(team.deliver("issue_comment", event("created", issue=issue(), comment=comment()))),
                ok(team.deliver("pull_request", event("opened", pull_request=pull_request()))),
                ok(team.deliver("pull_request", event("closed", pull_request=MERGED))),
                ok(
                    team.deliver(
                        "pull_request_review",
                        event("submitted", pull_request=MERGED, review=review("approved")),
                    )
                ),
            ],
        ),
        "slack": ([slack.message()], lambda: [slack.deliver(team, slack.message())]),
        "jira": (
            # As from a CSV export that has neither keys nor the ids of comments.
            [jira.issue(comment={"comments": [SAID | {"id": None}]}) | {"key": None, "self": None}],
            lambda: [
                jira.deliver(team, jira.event("jira:issue_created", issue=jira.issue())),
                jira.deliver(team, jira.event("comment_created", issue=jira.issue(), comment=SAID)),
            ],
        ),
        "linear": ([linear.issue()["data"]], lambda: [linear.deliver(team, linear.issue())]),
    }


@pytest.mark.parametrize("source", ["github", "slack", "jira", "linear"])
def test_a_record_that_comes_both_ways_is_stored_once_in_either_order(system, source):
    live_first, import_first = teams = [system.anonymous.new_workspace() for _ in range(2)]
    for team in teams:
        team.connect(source)
    records, deliver = history(live_first)[source]
    assert len(deliver()) == live_first.stats()["memories"]
    for team in teams:
        assert {item["duplicate"] for item in team.backfill(source, records)} == {False}
        assert {item["duplicate"] for item in team.backfill(source, records)} == {True}
    system.drain()
    history(import_first)[source][1]()
    assert {memory["version"] for memory in live_first.memories()} == {1}
    one, other = (sorted((each["content"], each["thread"]) for each in team.memories()) for team in teams)
    assert one == other


def test_a_pushed_commit_is_not_imported_again(system, team):
    team.connect_github()
    ok(team.deliver("push", github.push()))
    (pushed,) = github.push()["commits"]
    team.backfill("git", [pushed, {"id": "1234abc", "message": "Older\n\nWhy.", "timestamp": "2020-01-02"}])
    system.drain()
    assert [(each["source"], each["occurred_at"][:4], each["version"]) for each in team.memories()] == [
        ("git", "2020", 1),
        ("github", "2026", 1),
    ]


def test_a_later_export_makes_a_version_and_an_earlier_one_does_not(system, team):
    for day in ("05", "07", "06"):
        team.backfill("jira", [jira.issue(description=f"As of {day}.", updated=f"2026-03-{day}T00:00:00Z")])
        system.drain()
    (memory,) = team.memories()
    assert ("As of 07." in memory["content"], memory["version"]) == (True, 2)


def test_a_bad_item_fails_alone_and_all_work_waits_behind_live_traffic(system, team):
    good, *bad = team.backfill("jira", [jira.issue(), {"key": "A-1"}, 5, jira.issue(summary="\0")])
    assert good["event_id"]
    assert [item["error"]["message"][:14] for item in bad] == [
        "An issue needs",
        "An item must b",
        "fields.summary",
    ]
    assert "source" in invalid(team.post("/v1/backfill/fax", json={"items": [{}]}))
    system.deliver(topology.SLOW_PATH, first := system.take_messages())
    assert {message.queue for message in [*first, *system.queue.messages]} == {"bulk"}


def test_it_follows_the_integration_without_counting_as_its_traffic(system, team):
    team.connect("jira", namespace="tickets", exclude=["HR"])
    team.backfill("jira", [jira.issue(), jira.issue("HR-1")])
    system.drain()
    assert [memory["thread"] for memory in team.memories(namespace="tickets")] == ["jira:OPS-12"]
    assert ok(team.get(f"{ME}/integrations"))["items"][0]["events_24h"] == 0


def test_a_bound_key_changes_nothing_outside_its_namespace(system, team):
    team.backfill("jira", [jira.issue()])
    bound = team.new_key(namespace="mine")
    bound.backfill("jira", [jira.issue(description="Forged.", updated="2030-01-01T00:00:00Z")])
    system.drain()
    assert ["Forged" in client.memories()[0]["content"] for client in (team, bound)] == [False, True]
    body = {"items": [jira.issue()], "namespace": "default"}
    for client in (bound, team.new_key(user_id="me")):
        refused(client.post("/v1/backfill/jira", json=body), 403, "forbidden")


def test_the_same_words_on_another_day_are_another_comment(system, team):
    comments = [{"body": "Retest.", "created": f"2026-0{month}-04T10:00:00Z"} for month in (3, 5)]
    team.backfill("jira", [jira.issue(comment={"comments": comments})])
    system.drain()
    assert len(team.memories(tags="comment")) == 2


def a_week_of_records():
    """Each record as it stood on several days, oldest first."""
    records = []
    for day, (owner, state) in enumerate([("Asha", "Open"), ("Bruno", "Open"), ("Asha", "Done")], start=5):
        then = f"2026-03-0{day}T10:00:00Z"
        fields = {"assignee": {"displayName": owner}, "status": {"name": state}, "updated": then}
        records += [
            ("jira", jira.issue(description=f"As of the {day}th.", **fields)),
            ("github", issue(body=f"As of the {day}th.", assignees=[{"login": owner}], updated_at=then)),
            ("github", comment(f"Still so on the {day}th.", updated_at=then)),
            ("linear", linear.issue(minute=day, title=f"Menu {day}", assignee={"name": owner})["data"]),
            ("slack", slack.message(f"Reply {day}.", slack.later(day * 3600), thread_ts=slack.TS)),
            ("git", {"id": f"abc123{day}", "message": f"Step {day} of OPS-12", "timestamp": then}),
        ]
    return [("slack", slack.message()), *records]


def test_a_shuffled_back_fill_ends_as_an_ordered_one(system):
    def end_state(records):
        team = system.anonymous.new_workspace()
        for source, record in records:
            assert "error" not in team.backfill(source, [record])[0]
            system.drain()
        memories = [(each["occurred_at"], each["content"], each["thread"]) for each in team.memories()]
        facts = [
            (each["subject"], each["predicate"], each["valid_from"], each["object"], each["valid_to"])
            for each in team.every("/v1/facts", history=True)
            if each["valid_from"] != each["valid_to"]
        ]
        return sorted(memories), sorted(facts)

    records = a_week_of_records()
    memories, facts = ordered = end_state(records)
    assert [occurred_at[:7] for occurred_at, *_ in memories] == ["2026-03"] * 11
    assert [fact[3] for fact in facts if fact[:2] == ("OPS-12", "assignee")] == ["Asha", "Bruno", "Asha"]
    assert end_state(records[::-1]) == ordered
    assert end_state(random.Random(0).sample(records, len(records))) == ordered
