"""What a source deletes or overwrites is not shown here either."""

import json

import pytest

from tests.support import github, jira, linear, slack
from tests.support.client import ME, ok
from tests.support.traces import places_with

WORD = "quokka"
TEXT = f"The password is {WORD}, for now."


def of_github(action, body, hour=10):
    comment = github.comment(body, updated_at=f"2026-03-04T{hour}:00:00Z")
    return "issue_comment", github.event(action, issue=github.issue(), comment=comment)


def of_jira(name, body, minute=0):
    return jira.event(name, minute, issue=jira.issue(), comment=jira.comment(body))


# A record, its edit, and its deletion.
LIVES = {
    "github": [of_github("created", TEXT), of_github("edited", "Mended.", 11), of_github("deleted", TEXT)],
    "slack": [
        slack.message(TEXT),
        slack.edit("Mended.", 5) | {"previous_message": slack.message(TEXT)},
        slack.deletion() | {"previous_message": slack.message(TEXT)},
    ],
    "jira": [
        of_jira("comment_created", TEXT),
        of_jira("comment_updated", "Mended.", 1),
        of_jira("comment_deleted", TEXT, 2),
    ],
    "linear": [
        linear.comment(body=TEXT),
        linear.comment("update", "Mended.", 1),
        linear.comment("remove", TEXT),
    ],
}


def send(team, source, event):
    if source == "github":
        return ok(team.deliver(*event))
    return {"slack": slack, "jira": jira, "linear": linear}[source].deliver(team, event)


def cite(team, memory):
    evidence = {"derived_from": [memory["id"]], "evidence_excerpt": TEXT}
    team.state("the vault", "has", "a password", **evidence)
    ok(team.post("/v1/cognitive", json={"type": "belief", "content": f"They said: {TEXT}", **evidence}))


def what_readers_see(team, memory):
    replies = [
        team.get(f"/v1/memory/{memory['id']}/history").json(),
        team.retrieve("password", as_of="2026-03-04T10:00:01Z", min_score=0),
        team.search("password"),
        *(team.every(path) for path in ("/v1/facts", "/v1/cognitive", "/v1/tags")),
        team.memories(deleted=True),
    ]
    return json.dumps(replies)


@pytest.mark.parametrize("source", LIVES)
@pytest.mark.parametrize("is_edited", [False, True])
def test_it_is_gone_from_every_read_at_once_and_from_every_table_after_the_purge(
    system, team, source, is_edited
):
    team.connect(source)
    said, edit, deletion = LIVES[source]
    send(team, source, said)
    (memory,) = team.memories()
    cite(team, memory)
    system.drain()
    told = team.retrieve("password")["query_id"]
    for event in [edit] * is_edited + [deletion]:
        send(team, source, event)
    for_admins = [ok(team.get(f"{ME}/audit/replay/{told}")), team.exported(include_deleted=True)]
    assert WORD not in what_readers_see(team, memory) + json.dumps(for_admins)

    system.night(after_days=31)
    assert places_with(system, WORD) == places_with(system, "mended") == set()
    send(team, source, said | {"resent": 1} if source != "github" else (said[0], said[1] | {"resent": 1}))
    assert (team.memories(), places_with(system, WORD)) == ([], set())


def test_the_purge_reaches_the_other_events_that_carried_it(system, team):
    team.connect("jira")
    listed = {"comment": {"comments": [jira.comment(TEXT), jira.comment("Kept.", id="6")]}}
    team.backfill("jira", [jira.issue(**listed)])
    system.drain()
    jira.deliver(team, jira.update("Rank", "1", "2", **listed))
    jira.deliver(team, of_jira("comment_deleted", TEXT))
    system.night(after_days=31)
    assert places_with(system, WORD) == set()
    assert sorted(text.split("\n\n")[1] for text in team.contents()) == ["Kept.", "Seen on Mondays."]


@pytest.mark.parametrize(
    ("source", "is_shown"), [("github", True), ("slack", False), ("jira", False), ("linear", False)]
)
def test_an_old_version_is_shown_only_if_its_source_shows_it(system, team, source, is_shown):
    team.connect(source)
    said, edit, _ = LIVES[source]
    send(team, source, said)
    (memory,) = team.memories()
    cite(team, memory)
    send(team, source, edit)
    ok(team.patch(f"/v1/memory/{memory['id']}", json={"content": "Corrected by a person."}))
    system.drain()
    assert (WORD in what_readers_see(team, memory)) == is_shown
    history = team.every(f"/v1/memory/{memory['id']}/history")
    assert [each["version"] for each in history] == [3, 2, 1][: 2 + is_shown]


def test_a_legal_hold_keeps_the_text_and_no_list_shows_it(system, team):
    team.connect("slack", governance={"legal_hold": True})
    for event in LIVES["slack"][::2]:
        slack.deliver(team, event)
    system.night(after_days=31)
    assert WORD not in json.dumps(team.memories(deleted=True))
    assert WORD in json.dumps(team.exported(include_deleted=True))


@pytest.mark.parametrize("doomed", range(3))
def test_a_deleted_repeat_leaves_the_memory_that_folded_it(system, team, doomed):
    team.connect("slack")
    for minute in range(3):
        slack.deliver(team, slack.message(f"CPU at 9{minute}.5%", slack.later(60 * minute), bot_id="B1"))
    slack.deliver(team, slack.deletion(slack.later(60 * doomed)))
    (fold,) = team.memories()
    history = [each["content"].split("\n\n")[1] for each in team.every(f"/v1/memory/{fold['id']}/history")]
    assert set(history) == {f"CPU at 9{minute}.5%" for minute in {0, 1, 2} - {doomed}}
    team.run("replay")
    system.drain()
    system.night(after_days=31)
    assert places_with(system, f"9{doomed}.5%") == set()
    assert [each["metadata"]["repeats"] for each in team.memories()] == [2]


def test_a_deleted_jira_issue_takes_along_what_happened_under_its_earlier_keys(team):
    team.connect("jira")
    jira.deliver(team, jira.event("jira:issue_created", issue=jira.issue()))
    moved = jira.issue() | {"key": "WEB-1"}
    jira.deliver(team, jira.event("comment_created", 1, issue=moved, comment=jira.comment()))
    jira.deliver(team, jira.event("jira:issue_deleted", 2, issue=moved))
    assert team.memories() == []


@pytest.mark.parametrize(
    "restoring", [linear.issue("restore", 5), linear.issue("update", 5, {"trashed": True}, trashed=None)]
)
def test_an_issue_comes_back_from_linears_trash_with_its_comments(system, team, restoring):
    team.connect("linear")
    for event in (
        linear.issue(state={"name": "Todo"}),
        linear.comment(),
        linear.comment("update", "Edited.", 1),
    ):
        linear.deliver(team, event)
    before = team.contents(kinds="event,fact")
    linear.deliver(team, linear.issue("remove", 2, trashed=True))
    assert team.contents(kinds="event,fact") == set()
    linear.deliver(team, restoring)
    system.drain()
    assert team.contents(kinds="event,fact") == before
    team.run("replay")
    system.night(after_days=31)
    assert team.contents(kinds="event,fact") == before


def test_a_release_that_is_deleted_and_made_again_stays(system, team):
    team.connect_github()
    release = {"tag_name": "v1", "body": "Faster exports.", "html_url": f"{github.SITE}/releases/tag/v1"}
    for action, number in (("published", 1), ("deleted", 1), ("published", 2)):
        ok(team.deliver("release", github.event(action, release=release | {"id": number})))
    system.night(after_days=31)
    assert ["Faster exports." in text for text in team.contents()] == [True]


@pytest.mark.parametrize(("kind", "deleted"), [("channel", "channel_deleted"), ("group", "group_deleted")])
def test_a_deleted_channel_takes_its_messages_and_bars_late_ones(system, team, kind, deleted):
    team.connect("slack", private=True)
    slack.deliver(team, slack.message(TEXT, channel_type=kind))
    slack.deliver(team, slack.message("Elsewhere.", channel="C2"))
    system.drain()
    slack.deliver(team, {"type": deleted, "channel": "C1", "event_ts": slack.later(60)})
    slack.deliver(team, slack.message(f"Late: {TEXT}", slack.later(30), channel_type=kind))
    system.drain()
    assert [each["metadata"]["channel"] for each in team.memories()] == ["C2"]
    system.night(after_days=31)
    assert places_with(system, WORD) == set()
