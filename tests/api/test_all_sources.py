"""What holds for every source, and across them."""

import json
import random
import re
import uuid

import pytest

from memoryops.ingest import spool
from memoryops.platform.database import Database
from memoryops.sources import slack as slack_source
from tests.support import github, jira, linear, slack
from tests.support.client import ME, ok, refused
from tests.support.damage import damaged
from tests.support.mcp import call_tool
from tests.support.traces import places_with

SECRET = "ghp_" + "Zx81Qm4Lp0" * 4
SERVICES = {"slack": (slack, 200), "jira": (jira, 202), "linear": (linear, 200)}


@pytest.fixture
def team(team):
    for source in ("github", *SERVICES):
        team.connect(source)
    return team


def story(team):
    """Only the ticket's own text has its key."""
    pull = github.pull_request(title="Make the mailer idempotent", head={"ref": "fix/ops-12-mailer"})
    link = f"<{github.SITE}/pull/8|this change>"
    return [
        lambda: jira.deliver(team, jira.event("jira:issue_created", issue=jira.issue())),
        lambda: ok(team.deliver("pull_request", github.event("opened", pull_request=pull))),
        lambda: slack.deliver(team, slack.message(f"Any objections to {link}?")),
        lambda: slack.deliver(team, slack.message("None, ship it.", slack.later(9), thread_ts=slack.TS)),
        lambda: linear.deliver(team, linear.issue(title="Refund customers", description="After acme/api#8.")),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_ticket_brings_its_story_from_all_four_tools_shuffled_and_sent_twice(system, team, seed):
    team.remember_many([f"What happened with the release? Notes on OPS-{n}." for n in range(100, 160)])
    deliveries = story(team) * 2
    random.Random(seed).shuffle(deliveries)
    for deliver in deliveries:
        deliver()
    system.drain()
    assert team.stats()["by_source"] == {"api": 60, "jira": 1, "github": 1, "slack": 2, "linear": 1}
    for query, mode in [("OPS-12", "keyword"), ("what happened with OPS-12?", "hybrid")]:
        hits = team.retrieve(query, mode=mode, limit=5, min_score=0.4)["memories"]
        assert [hit["source"] for hit in hits[:2]] == ["jira", "github"], query
        assert sorted(hit["source"] for hit in hits[2:]) == ["linear", "slack", "slack"], query
    assert hits[1]["why_retrieved"].startswith("Linked to what was asked for")


def test_no_link_leads_through_a_deleted_memory_or_survives_an_edit(team):
    for deliver in story(team):
        deliver()

    def sources():
        return {hit["source"] for hit in team.retrieve("OPS-12", mode="keyword")["memories"]}

    slack.deliver(team, slack.edit("Never mind.", 60))
    assert sources() == {"jira", "github", "linear"}
    ok(team.delete(f"/v1/memory/{team.memories(sources='github')[0]['id']}"))
    assert sources() == {"jira"}


def test_no_write_path_stores_a_secret(system, team):
    said = f"Try {SECRET} here"
    note = team.remember(said, url=f"https://a.example/?t={SECRET}", metadata={"a": [said]}, tags=[SECRET])
    ok(team.patch(f"/v1/memory/{note['id']}", json={"content": f"{said}!"}, headers={"Idempotency-Key": "k"}))
    team.remember_many([{"content": said, "source_ref": SECRET}])
    team.search(said)
    ok(team.deliver("issues", github.event("opened", issue=github.issue(title=said, body=f"a\n{SECRET}"))))
    slack.deliver(team, slack.message(f"`{SECRET}`"))
    jira.deliver(team, jira.event("jira:issue_created", issue=jira.issue(description=said)))
    linear.deliver(team, linear.comment(body=said))
    team.backfill("git", [{"id": "abc1234", "message": said}])
    system.drain()
    assert ["[REDACTED]" in memory["content"] for memory in team.memories()] == [True] * 7
    stored = str([system.sql(f"SELECT * FROM {table}") for table in system.tables()]).lower()
    assert "try [redacted] here" in stored
    assert SECRET[4:14].lower() not in stored


def test_no_record_that_is_made_from_others_or_imported_stores_a_secret(system, team):
    said = f"Try {SECRET} here"
    ids = team.remember_many([{"content": "A note.", "user_id": user} for user in "abcc"])
    team.state(said, "is", said, evidence_excerpt=said)
    draft = team.state("a", "is", "b", status="draft")
    for path, body in {
        "/v1/memory/generalize": {"source_ids": ids[:3], "content": said},
        "/v1/memory/merge": {"source_ids": ids[2:], "content": said},
        "/v1/entities": {"name": said, "aliases": [f"{said}!"]},
        "/v1/cognitive": {"type": "belief", "content": said},
        f"/v1/drafts/{draft['id']}/reject": {"reason": said},
        "/v1/namespaces": {"name": "ops", "description": said},
        "/v1/history": {"operation": "SEARCH", "name": said, "metadata": {"query": said}},
    }.items():
        ok(team.post(path, json=body, headers={"Idempotency-Key": path}))
    call_tool(team, "memory_store", content=said)
    line = next(each for each in team.exported() if each["type"] == "memory")
    ok(team.send_lines([{"content": said}, line | {"id": str(uuid.uuid4()), "content": said}]))
    system.drain()
    assert places_with(system, "try [redacted] here")
    assert places_with(system, SECRET[4:14].lower()) == set()


def test_a_null_or_odd_field_never_fails_an_authentic_delivery(system, team):
    app = slack.message(
        bot_id="B1", attachments=[{"fields": [{"value": "x"}]}], blocks=[{"text": {"text": "y"}}]
    )
    payloads = {
        "slack": [{"event": each} for each in (app, slack.edit("x", 1), slack.reaction(), slack.deletion())],
        "jira": [jira.update("summary", "a", "b"), jira.event("comment_created", comment=jira.comment())],
        "linear": [linear.issue("update", 1, {"title": "a", "stateId": "b"}), linear.comment("remove")],
    }
    for source, (service, status) in SERVICES.items():
        for variant in (variant for payload in payloads[source] for variant in damaged(payload)):
            ok(service.send(team, variant), status)
    assert system.sql("SELECT DISTINCT kind FROM jobs") == [{"kind": "embed_memory"}]


# A mention does not say whether its channel is private.
SILENT = re.compile("delet|remove|reaction|channel_join|url_verification|empty-changelog|app_mention")
MARKUP = re.compile(
    r"<[@#!]|<https?:|&(amp|lt|gt);|\[~|\{code|\{\{|```|\*\*|\]\(|^h\d\. |\*\w[^*\n]*\*", re.M
)


@pytest.mark.parametrize("source", SERVICES)
def test_each_public_sample_sent_alone(system, source):
    files = sorted((github.SAMPLES.parent / source).glob("*.json"))
    if not files:
        pytest.skip("the public samples are not beside this checkout")
    (service, status), team = SERVICES[source], system.anonymous.new_workspace()
    team.connect(source, private=True)
    for file in files:
        system.sql("TRUNCATE raw_events, memories, postings, deleted_records, deleted_threads CASCADE")
        ok(service.send(team, json.loads(file.read_bytes())), status)
        memories = team.memories()
        assert len(memories) == (not SILENT.search(file.name)), file.name
        for memory in memories:
            assert not MARKUP.search(memory["content"]), file.name
            assert team.found(memory["content"][:200], mode="keyword")[0] == memory["content"]
    system.drain()
    assert team.stats()["dead_letters"] == 0


def test_each_public_github_sample_with_words_is_found_when_sent_alone(system, team):
    worded = 0
    for name, body in github.samples():
        system.sql("TRUNCATE raw_events, memories, postings, deleted_records, deleted_threads CASCADE")
        ok(team.deliver(name, body), 202)
        payload = json.loads(body)
        has_words = payload.keys() & {"issue", "pull_request", "release"}
        if has_words and payload["action"] in ("opened", "created", "edited", "published", "submitted"):
            (memory,) = team.memories()
            assert team.found(memory["content"][:200], mode="keyword")[0] == memory["content"]
            assert not MARKUP.search(memory["content"])
            worded += 1
    assert worded > 10


def health(team):
    (found,) = (each for each in ok(team.get(f"{ME}/integrations"))["items"] if each["source"] == "slack")
    return found["status"], found["events_24h"], found["errors_24h"]


def test_health_follows_refusals_and_faults(system, team, monkeypatch):
    slack.deliver(team, slack.message())
    assert health(team) == ("active", 1, 0)
    for errors, status in enumerate(["degraded", "degraded", "failing"], start=1):
        slack.send(team, {}, secret="wrong")
        assert health(team) == (status, 1, errors)
    monkeypatch.setattr(slack_source, "_message", lambda *_: 1 / 0)
    slack.deliver(team, slack.message("Unreadable."))
    assert health(team) == ("degraded", 2, 4)
    system.advance(hours=25)
    assert health(team) == ("active", 0, 0)


@pytest.mark.parametrize("database", ["up", "down"])
def test_the_old_secret_holds_for_the_overlap_only(system, team, database):
    rotation = {"webhook_secret": "the new one", "overlap_hours": 2}
    assert ok(team.post(f"{ME}/integrations/jira/rotate", json=rotation))["previous_secret_until"]
    if database == "down":
        system.services.database.close()
        system.swap(database=Database(lambda: ["host=/nonexistent"]))
    assert ok(jira.send(team, {"a": SECRET}), 202)["spooled"] == (database == "down")
    system.advance(hours=2)
    refused(jira.send(team, {}), 401, "unauthorized")
    ok(jira.send(team, {}, secret="the new one"), 202)
    for key in system.services.blobs.keys("spool"):
        assert SECRET.encode() not in spool.read(system.services, key).envelope.json


def test_a_replay_applies_a_newer_parser_and_spares_corrections(system, team, monkeypatch):
    def replay():
        assert ok(team.post(f"{ME}/replay"))["events"] == 5
        refused(team.post(f"{ME}/replay"), 409, "conflict")
        system.drain()
        return [(each["content"].split("\n\n")[1], each["version"]) for each in team.memories()]

    with monkeypatch.context() as older:
        older.setattr(slack_source.markup, "plain", lambda text, _: text.replace("*unread*", ""))
        for event in (slack.message("*old*"), slack.edit("*edited*", 5)):
            slack.deliver(team, event)
        for number, text in enumerate(["*bold*", "*wrong*", "*unread*"], start=1):
            slack.deliver(team, slack.message(text, slack.later(number)))
    ok(team.patch(f"/v1/memory/{team.memories()[0]['id']}", json={"content": "A\n\ncorrected"}))
    assert replay() == replay() == [("unread", 1), ("corrected", 2), ("bold", 2), ("edited", 3)]
