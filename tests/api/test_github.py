import itertools
import json
from urllib.parse import urlencode

import psycopg
import pytest

from memoryops.sources.github import discussions
from tests.support import github
from tests.support.client import ME, invalid, ok, refused
from tests.support.damage import damaged
from tests.support.github import comment, event, issue, pull_request, push, review


@pytest.fixture
def team(team):
    team.connect_github()
    return team


def merged(base):
    item = pull_request(merged=True, merged_by={"login": "merger"}, base={"ref": base})
    return event("closed", pull_request=item)


ISSUE, PULL = "issue acme/api#7", "pull request acme/api#8"
EVENTS = [
    (
        "pull_request",
        event("opened", pull_request=pull_request()),
        f"author opened {PULL}: Rewrite the README",
        0.6,
    ),
    ("pull_request", merged("main"), f"merger merged {PULL} by author into main", 0.9),
    ("pull_request", merged("next"), f"merger merged {PULL} by author into next", 0.6),
    (
        "pull_request",
        event("closed", pull_request=pull_request()),
        f"sender closed {PULL} without merging",
        0.45,
    ),
    (
        "pull_request",
        event("review_requested", pull_request=pull_request(), requested_reviewer={"login": "expert"}),
        f"sender asked expert to review {PULL}",
        0.3,
    ),
    (
        "pull_request",
        event("review_requested", pull_request=pull_request(), requested_team={"slug": "docs"}),
        f"sender asked docs to review {PULL}",
        0.3,
    ),
    (
        "pull_request_review",
        event("submitted", pull_request=pull_request(), review=review("approved")),
        f"reviewer approved {PULL}",
        0.55,
    ),
    (
        "pull_request_review",
        event("submitted", pull_request=pull_request(), review=review("changes_requested")),
        f"reviewer requested changes on {PULL}: Rewrite the README\n\nPlease add a test.",
        0.75,
    ),
    (
        "pull_request_review_comment",
        event("created", pull_request=pull_request(), comment=comment(path="docs/a.md")),
        f"commenter commented on docs/a.md in {PULL}",
        0.35,
    ),
    ("issues", event("opened", issue=issue()), f"reporter opened {ISSUE}: Exports time out", 0.5),
    (
        "issues",
        event("closed", issue=issue(state_reason="not_planned")),
        f"sender closed {ISSUE} as not planned",
        0.45,
    ),
    (
        "issues",
        event("labeled", issue=issue(), label={"name": "p1"}),
        f'sender added the label "p1" to {ISSUE}',
        0.25,
    ),
    (
        "issue_comment",
        event("created", issue=issue(), comment=comment()),
        f"commenter commented on {ISSUE}",
        0.35,
    ),
    (
        "issue_comment",
        event(
            "created",
            issue=pull_request(pull_request={"url": "x"}),
            comment=comment(user={"login": "ci", "type": "Bot"}),
        ),
        f"ci commented on {PULL}",
        0.2,
    ),
    (
        "push",
        push(),
        "sender pushed 1 commit to branch main in acme/api\n\nFiles: db/pool.py\n\nabcdef0 by author: Cap",
        0.9,
    ),
    (
        "push",
        push("refs/heads/a/b", ["x", "y"], forced=True),
        "sender force-pushed 2 commits to branch a/b",
        0.3,
    ),
    (
        "push",
        push("refs/tags/v1", [], deleted=True, head_commit=None),
        "sender deleted tag v1 in acme/api",
        0.3,
    ),
]


@pytest.mark.parametrize(
    ("name", "payload", "opening", "importance"), EVENTS, ids=[each[2][:40] for each in EVENTS]
)
def test_each_event_reads_as_a_sentence_with_its_link(team, name, payload, opening, importance):
    receipt = ok(team.deliver(name, payload), 202)
    (memory,) = team.memories()
    assert memory["content"].startswith(opening)
    assert memory["content"].endswith(memory["url"])
    assert memory["url"].startswith(github.SITE)
    assert (memory["importance_score"], memory["actor"]) == (importance, opening.split()[0])
    assert (memory["kind"], memory["source"], memory["source_events"]) == (
        "event",
        "github",
        [receipt["event_id"]],
    )


def test_an_event_has_its_time_thread_tags_and_entities(team):
    ok(team.deliver("issues", event("opened", issue=issue(body="Ask @on-call about export.py and OPS-12."))))
    ok(team.deliver("issue_comment", event("created", issue=issue(), comment=comment())))
    reply, opening = team.memories()
    assert opening["thread"] == reply["thread"] == "github:acme/api#7"
    assert (opening["occurred_at"], opening["scope"]["repo"]) == (github.CREATED, "acme/api")
    assert opening["tags"] == ["issue", "opened", "bug"]
    assert {f"{each['entity_type']}:{each['value']}" for each in opening["entities"]} == {
        "repo:acme/api",
        "person:reporter",
        "person:on-call",
        "ticket:acme/api#7",
        "ticket:OPS-12",
        "topic:bug",
        "file:export.py",
    }


def test_a_form_body_is_the_same_event_as_its_json(team):
    payload = event("opened", issue=issue(title="100% + é & 日本語"))
    form = urlencode({"payload": json.dumps(payload, ensure_ascii=False, indent=1)}).encode()
    first = ok(team.deliver("issues", form, Content_Type="application/x-www-form-urlencoded"), 202)
    assert ok(team.deliver("issues", payload), 202) == {
        "event_id": first["event_id"],
        "duplicate": True,
        "spooled": False,
    }
    assert "100% + é & 日本語" in team.memories()[0]["content"]


@pytest.mark.parametrize(
    ("name", "payload"), [("ping", {"zen": "x"}), ("star", event("created")), ("issues", event("pinned"))]
)
def test_an_unused_event_is_kept_and_counted_and_makes_no_memory(team, name, payload):
    ok(team.deliver(name, payload), 202)
    assert [team.stats()[count] for count in ("events", "ignored_events", "memories", "pending_jobs")] == [
        1,
        1,
        0,
        0,
    ]


def test_events_that_share_their_ids_and_times_are_not_merged(team):
    deliveries = [
        ("issues", event("opened", issue=issue())),
        ("issues", event("opened", issue=issue(title="Another title"))),
        ("issues", event("closed", issue=issue())),
        ("issues", event("labeled", issue=issue(), label={"name": "one"})),
        ("issues", event("labeled", issue=issue(), label={"name": "two"})),
        ("issue_comment", event("created", issue=issue(), comment=comment("One thing."))),
        ("issue_comment", event("created", issue=issue(), comment=comment("Another thing."))),
        ("issue_comment", event("created", issue=issue(), comment=comment("One thing.", id=502))),
    ]
    for delivery in deliveries:
        assert not ok(team.deliver(*delivery, X_GitHub_Delivery="the same"))["duplicate"]
    assert team.stats()["memories"] == len(deliveries)


def test_one_happening_from_two_hooks_is_one_memory(team):
    payload = event("opened", issue=issue())
    ids = [
        ok(team.deliver("issues", payload | extra))["event_id"] for extra in ({}, {"organization": {"id": 1}})
    ]
    assert [memory["source_events"] for memory in team.memories()] == [ids]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_comment_and_its_edits_end_alike_in_any_order(team, order):
    team.configure(tag_rules=[{"contains": word, "tag": word} for word in ("first", "third")])
    events = [
        event("created", issue=issue(), comment=comment("First wording.")),
        event("edited", issue=issue(), comment=comment("Second wording.", updated_at="2026-03-05T00:00:00Z")),
        event("edited", issue=issue(), comment=comment("Third wording.", updated_at="2026-03-06T00:00:00Z")),
    ]
    for position in order:
        ok(team.deliver("issue_comment", events[position]))
    (memory,) = team.memories()
    assert "Third wording." in memory["content"]
    assert memory["tags"] == ["issue", "comment", "bug", "third"]
    assert team.found("wording", as_of="2026-03-07") == [memory["content"]]
    assert (memory["occurred_at"], len(memory["source_events"])) == (github.CREATED, 3)
    assert team.found("first second", mode="keyword") == []


def test_a_deleted_memory_does_not_come_back_with_an_edit_or_a_redelivery(team):
    created = event("created", issue=issue(), comment=comment())
    ok(team.deliver("issue_comment", created))
    ok(team.delete(f"/v1/memory/{team.memories()[0]['id']}"))
    ok(team.deliver("issue_comment", created | {"organization": {}}))
    ok(team.deliver("issue_comment", event("edited", issue=issue(), comment=comment("Edited."))))
    assert team.memories() == team.found("edited") == []


def test_a_null_or_odd_field_never_fails_an_authentic_delivery(system, team):
    for name, payload, _, _ in EVENTS[1::3] + EVENTS[-3:-2]:
        for variant in damaged(payload):
            ok(team.deliver(name, variant), 202)
    assert system.sql("SELECT DISTINCT kind FROM jobs") == [{"kind": "embed_memory"}]


def test_a_whole_number_may_be_written_with_a_point(team):
    ok(team.deliver("issues", event("opened", issue=issue(number=7.0))))
    assert team.memories()[0]["thread"] == "github:acme/api#7"


def test_oversized_fields_are_made_to_fit(team):
    labels = [{"name": f"{n}, long\n" + "x" * 500} for n in range(80)]
    ok(team.deliver("issues", event("opened", issue=issue(labels=labels, user={"login": "y" * 5000}))))
    ok(team.deliver("push", push(messages=["A long story. " * 20] * 2048)))
    pushed, opened = team.memories()
    assert len(opened["tags"]) == 50
    assert team.memories(tags=opened["tags"][-1]) == [opened]
    assert len(pushed["content"]) == 100_000
    assert pushed["content"].endswith(f"The rest is in the raw event.]\n\n{pushed['url']}")


@pytest.mark.parametrize("signed", ["", "sha256=", "sha256=" + "0" * 64, "sha1=abc", "é".encode()])
def test_a_wrong_signature_stores_nothing(system, team, signed):
    refused(
        team.deliver("issues", event("opened", issue=issue()), X_Hub_Signature_256=signed),
        401,
        "unauthorized",
    )
    assert system.count("raw_events") == system.count("memories") == 0


def test_a_signed_but_broken_delivery_is_refused_with_its_cause(system, team):
    assert "JSON" in invalid(team.deliver("issues", b'{"action": '))
    assert "payload" in invalid(team.deliver("issues", b"other=1"))
    assert "X-GitHub-Event" in invalid(team.deliver("", {}))
    refused(team.post(f"/v1/ingest/fax/{team.workspace_id}"), 404, "not_found")
    assert system.count("raw_events") == system.count("memories") == 0


def test_an_event_that_our_parser_fails_on_is_kept_and_can_be_retried(system, team, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(discussions.READERS, ("issues", "opened"), lambda _: 1 / 0)
        receipt = ok(team.deliver("issues", event("opened", issue=issue())), 202)
        system.drain()
    (letter,) = ok(team.get(f"{ME}/dlq"))["items"]
    assert (letter["target_id"], letter["error"]) == (receipt["event_id"], "ZeroDivisionError")
    ok(team.post(f"{ME}/dlq/{letter['job_id']}/retry"))
    system.drain()
    assert len(team.found("exports")) == 1


def test_raw_events_are_immutable(system, team):
    body = b'{ "zen":  "as sent" }'
    ok(team.deliver("ping", body))
    with (
        pytest.raises(psycopg.errors.InsufficientPrivilege),
        system.transaction(team) as tx,
    ):
        tx.execute("UPDATE raw_events SET payload = ''")
    with system.transaction(team) as tx:
        tx.execute("DELETE FROM raw_events")
    assert system.sql("SELECT payload FROM raw_events") == [{"payload": body}]


def test_the_workspace_and_the_integration_shape_what_is_remembered(team):
    ok(team.delete(f"{ME}/integrations/github"))
    team.connect_github(namespace="code", include=["ACME/*"], exclude=["acme/private"])
    team.configure(
        importance_weights={"issue_opened": 0.7}, tag_rules=[{"contains": "GATEWAY", "tag": "network"}]
    )
    for repo in ("acme/api", "acme/private", "other/api"):
        ok(team.deliver("issues", event("opened", issue=issue()) | {"repository": {"full_name": repo}}), 202)
    (memory,) = team.memories(namespace="code")
    assert (memory["scope"]["repo"], memory["importance_score"], memory["tags"][-1]) == (
        "acme/api",
        0.7,
        "network",
    )


def test_an_event_that_a_wrong_filter_left_out_is_remembered_when_sent_again(team):
    for include, memories in [(["other/*"], 0), ([], 1), ([], 1)]:
        ok(team.delete(f"{ME}/integrations/github"))
        team.connect_github(include=include)
        ok(team.deliver("issues", event("opened", issue=issue())))
        assert [team.stats()[name] for name in ("events", "memories", "ignored_events")] == [
            1 + memories,
            memories,
            1,
        ]
    assert len(team.memories()[0]["source_events"]) == 1


def test_an_edit_finds_its_own_comment_among_those_that_share_an_id(team):
    for text in ("One thing.", "Another thing."):
        ok(team.deliver("issue_comment", event("created", issue=issue(), comment=comment(text))))
    changes = {"body": {"from": "Another thing."}}
    ok(
        team.deliver(
            "issue_comment", event("edited", issue=issue(), comment=comment("Mended."), changes=changes)
        )
    )
    assert [memory["content"].split("\n\n")[1] for memory in team.memories()] == ["Mended.", "One thing."]


def test_a_worker_that_dies_while_reading_an_event_does_not_lose_it(system, team, monkeypatch):
    def die(_):
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setitem(discussions.READERS, ("issues", "opened"), die)
        with pytest.raises(SystemExit):
            team.deliver("issues", event("opened", issue=issue()))
    system.advance(minutes=2)
    system.sweep()
    system.drain()
    assert len(team.found("exports")) == 1


def test_a_long_run_of_combining_marks_is_stored(team):
    body = "a" + "\u0f73" * 65_000
    assert not ok(team.deliver("issues", event("opened", issue=issue(body=body))))["spooled"]
    assert body in team.memories()[0]["content"]


@pytest.mark.parametrize("step", [1, -1])
def test_an_issue_is_reworded_and_reopened_and_loses_a_comment(team, step):
    deliveries = [
        ("issues", event("opened", issue=issue())),
        ("issues", event("edited", issue=issue(title="Exports stall", body="<!-- Why? -->**Only** CSV."))),
        ("issues", event("reopened", issue=issue())),
        ("issue_comment", event("created", issue=issue(), comment=comment())),
        ("issue_comment", event("deleted", issue=issue(), comment=comment())),
    ]
    for delivery in deliveries[::step]:
        ok(team.deliver(*delivery))
    assert sorted(memory["content"].rpartition("\n\n")[0] for memory in team.memories()) == [
        f"reporter opened {ISSUE}: Exports stall\n\nOnly CSV.",
        f"sender reopened {ISSUE}: Exports time out",
    ]
    ok(team.deliver("issues", event("deleted", issue=issue())))
    assert team.memories() == []


def test_a_release_is_one_memory_from_its_publishing_to_its_deletion(team):
    release = {"id": 3, "tag_name": "v2", "body": "Faster.", "published_at": github.CREATED}
    ok(team.deliver("release", event("created", release=release | {"draft": True})))
    assert team.memories() == []
    for action in ("created", "published", "released"):
        ok(team.deliver("release", event(action, release=release)))
    ok(team.deliver("release", event("edited", release=release | {"body": "Much faster."})))
    assert [(memory["content"], memory["version"]) for memory in team.memories()] == [
        ("sender published release v2 of acme/api\n\nMuch faster.", 2)
    ]
    ok(team.deliver("release", event("deleted", release=release)))
    assert team.memories() == []


def test_words_edited_out_of_a_merged_pull_request_leave_both_its_memories(team):
    item = pull_request(merged_at=github.CREATED)
    for action, body in [("opened", "A walrus."), ("closed", "A walrus."), ("edited", "A customer.")]:
        ok(team.deliver("pull_request", event(action, pull_request=item | {"body": body})))
    assert [len(team.found(word, mode="keyword")) for word in ("walrus", "customer")] == [0, 2]


def test_a_constraint_refuses_a_second_event_for_one_delivery(system, team):
    """So that no race can make one, whatever the code looks up first."""
    ok(team.deliver("issues", event("opened", issue=issue())))
    system.sql("CREATE TEMPORARY TABLE again AS SELECT * FROM raw_events")
    system.sql("UPDATE again SET id = gen_random_uuid()")
    with pytest.raises(psycopg.errors.UniqueViolation):
        system.sql("INSERT INTO raw_events SELECT * FROM again")
