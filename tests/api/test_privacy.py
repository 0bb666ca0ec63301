"""What is private at its source, or filtered out, leaves no word in any table or file."""

from contextlib import nullcontext

import pytest

from tests.support import github, jira, linear, slack
from tests.support.client import ME, ok
from tests.support.traces import places_with

WORD = "quokka"
SECURED = {"security": {"id": "1", "name": "Managers"}}
HR = {"id": "t-hr", "key": "HR", "name": "People"}
WEB = {"id": "t-web", "key": "WEB", "name": "Website"}


def created(**fields):
    return jira.event("jira:issue_created", issue=jira.issue(**fields))


def commented(body=WORD, minute=1, name="comment_created", **fields):
    return jira.event(name, minute, issue=jira.issue(), comment=jira.comment(body, **fields))


def channel(channel_id, name, kind="channel_created", **fields):
    return {"type": kind, "channel": {"id": channel_id, "name": name, **fields}}


def of_linear(kind, **data):
    return linear.event("create", kind, **data) | {"url": "https://linear.example/acme"}


def in_project(name, **data):
    return linear.issue(team=WEB, projectId="p1", project={"id": "p1", "name": name}, **data)


def send(team, source, event):
    if source == "github":
        return ok(team.deliver(*event))
    return {"slack": slack, "jira": jira, "linear": linear}[source].deliver(team, event)


def health(team):
    (integration,) = team.every(f"{ME}/integrations")
    return integration


def bodies(team):
    return sorted(each["content"].split("\n\n")[1] for each in team.memories())


DIRECT = {
    "a direct message": [slack.message(WORD, channel_type="im")],
    "a group's direct message": [slack.message(WORD, channel_type="mpim")],
    "a direct message by its id": [slack.message(WORD, channel="D1")],
    "its edit": [slack.edit(WORD, 5) | {"channel_type": "im"}],
    "its deletion": [slack.deletion() | {"channel_type": "im", "previous_message": slack.message(WORD)}],
    "a mention of unknown kind": [slack.message(WORD, type="app_mention")],
    "a pin of unknown kind": [{"type": "pin_added", "channel_id": "C1", "item": {"message": {"text": WORD}}}],
}
PRIVATE = {
    "a private channel": ("slack", [slack.message(WORD, channel_type="group")]),
    "its id": ("slack", [slack.message(WORD, channel="G1")]),
    "its later message": ("slack", [slack.message("", channel_type="group"), slack.message(WORD)]),
    "its name": ("slack", [channel("C1", WORD, "group_rename"), slack.message()]),
    "a secured issue": ("jira", [created(summary=WORD, **SECURED)]),
    "its comment": ("jira", [created(**SECURED), commented()]),
    "its bare comment": (
        "jira",
        [created(**SECURED), jira.event("comment_created", comment=jira.comment(WORD))],
    ),
    "a comment for a role": ("jira", [commented(visibility={"type": "role", "value": "Admins"})]),
    "its edit": (
        "jira",
        [commented("", visibility={"type": "role"}), commented(minute=2, name="comment_updated")],
    ),
    "an internal note": ("jira", [commented(jsdPublic=False)]),
    "Server's copy of it": (
        "jira",
        [commented(name="jira:issue_updated", visibility={"type": "group"})],
    ),
    "a private team": ("linear", [linear.issue(title=WORD, team=HR | {"private": True})]),
}
FILTERED = {
    "a repository": (
        "github",
        {"exclude": ["acme/*"]},
        [
            ("issues", github.event("opened", issue=github.issue(body=WORD))),
            ("issues", github.event("deleted", issue=github.issue(body=WORD))),
            ("push", github.push(messages=[WORD])),
            ("discussion", github.event("created", discussion={"body": WORD})),
        ],
    ),
    "all other repositories": ("github", {"include": ["other/*"]}, [("push", github.push(messages=[WORD]))]),
    "a channel by id": ("slack", {"exclude": ["C1"]}, [slack.message(WORD), slack.edit(WORD, 5)]),
    "a channel by name": ("slack", {"exclude": ["#hr-*"]}, [channel("C1", "hr-pay"), slack.message(WORD)]),
    "a channel named later": ("slack", {"exclude": ["hr-*"]}, [slack.message(WORD), channel("C1", "hr-pay")]),
    "a renamed channel": (
        "slack",
        {"exclude": ["hr-*"]},
        [channel("C1", "pay"), channel("C1", "hr-pay", "channel_rename"), slack.message(WORD)],
    ),
    "a Jira project": (
        "jira",
        {"exclude": ["OPS"]},
        [created(summary=WORD), commented(), jira.event("comment_created", comment=jira.comment(WORD))],
    ),
    "a Linear team": (
        "linear",
        {"exclude": ["HR"]},
        [
            linear.issue(title=WORD, identifier="HR-1", team=HR),
            linear.comment(body=WORD),
            of_linear("Project", id="p1", name=WORD, teamIds=["t-hr"]),
            of_linear("ProjectUpdate", id="u1", body=WORD, project={"id": "p1", "name": WORD}),
            of_linear("Document", id="d1", content=WORD),
        ],
    ),
    "a Linear project": (
        "linear",
        {"exclude": ["Merger*"]},
        [
            linear.comment(body=WORD),
            in_project(f"Merger with {WORD}", title=WORD),
            linear.comment("update", WORD, 1),
            linear.issue(id="i2", title=WORD, team=WEB, projectId="p1"),
        ],
    ),
}


def leaves_no_word(system, team, source, events, is_down):
    for event in events:
        with system.outage() if is_down else nullcontext():
            send(team, source, event)
        assert places_with(system, WORD) == set()
    system.sweep()
    system.drain()
    team.run("replay")
    system.drain()
    assert places_with(system, WORD) == set()
    assert (health(team)["status"], team.stats()["dead_letters"]) == ("active", 0)


@pytest.mark.parametrize("is_down", [False, True])
@pytest.mark.parametrize("case", DIRECT)
def test_a_direct_message_is_never_stored(system, team, case, is_down):
    team.connect("slack", private=True)
    leaves_no_word(system, team, "slack", DIRECT[case], is_down)


@pytest.mark.parametrize("is_down", [False, True])
@pytest.mark.parametrize("case", PRIVATE)
def test_what_is_private_stays_out(system, team, case, is_down):
    source, events = PRIVATE[case]
    team.connect(source)
    leaves_no_word(system, team, source, events, is_down)


@pytest.mark.parametrize("case", PRIVATE)
def test_an_integration_can_ask_for_what_is_private(team, case):
    source, events = PRIVATE[case]
    team.connect(source, private=True)
    for event in events:
        send(team, source, event)
    assert WORD in " ".join(team.contents())


@pytest.mark.parametrize("is_down", [False, True])
@pytest.mark.parametrize("case", FILTERED)
def test_a_filter_holds_for_each_kind_of_event(system, team, case, is_down):
    source, filters, events = FILTERED[case]
    team.connect(source, **filters)
    leaves_no_word(system, team, source, events, is_down)


def test_what_is_left_out_is_acknowledged_and_counted(team):
    team.connect("slack")
    receipts = [slack.deliver(team, slack.message(channel_type="im")) for _ in range(2)]
    assert [each["duplicate"] for each in receipts] == [False, True]
    assert (health(team)["withheld_24h"], team.stats()["ignored_events"]) == (1, 1)


def test_a_message_waits_unreadable_for_its_channels_name_and_health_says_what_to_do(system, team):
    team.connect("slack", exclude=["hr-*"])
    slack.deliver(team, slack.message(WORD))
    system.night(after_days=2)
    system.sweep()
    system.drain()
    assert places_with(system, WORD) == set()
    assert (health(team)["status"], health(team)["waiting"]) == ("degraded", 1)
    assert "C1" in health(team)["advice"]
    assert "memoryops import slack" in health(team)["advice"]

    team.backfill("slack", [{"id": "C1", "name": "ops"}])
    system.drain()
    assert (bodies(team), health(team)["status"], health(team)["advice"]) == ([WORD], "active", None)


def test_a_filter_by_id_needs_no_name_and_lets_in_what_waited(system, team):
    team.connect("slack", exclude=["hr-*"])
    slack.deliver(team, slack.message("Earlier."))
    ok(team.delete(f"{ME}/integrations/slack"))
    team.connect("slack", exclude=["C2"], webhook_secret="another")
    ok(slack.send(team, {"event": slack.message("Later.", slack.later(1))}, secret="another"))
    system.sweep()
    system.drain()
    assert bodies(team) == ["Earlier.", "Later."]


@pytest.mark.parametrize("filters", [{"include": ["WEB"]}, {"include": ["Redesign"]}, {"exclude": ["HR"]}])
@pytest.mark.parametrize("step", [1, -1])
def test_linears_comments_and_projects_follow_their_issue_and_team(system, team, filters, step):
    team.connect("linear", **filters)
    events = [
        in_project("Redesign"),
        linear.comment(),
        of_linear("Project", id="p1", name="Redesign", teamIds=["t-web"]),
        of_linear("ProjectUpdate", id="u1", body="Late.", project={"id": "p1", "name": "Redesign"}),
    ]
    for event in events[::step]:
        linear.deliver(team, event)
        system.drain()
    assert (team.stats()["memories"], health(team)["waiting"]) == (4, 0)


def test_an_open_issue_comes_without_its_restricted_comments_and_linked_titles(system, team):
    comments = [jira.comment("Open."), jira.comment(WORD, id="6", visibility={"type": "role"})]
    link = {"outwardIssue": {"key": "OPS-1", "fields": {"summary": WORD}}}
    team.backfill("jira", [jira.issue(comment={"comments": comments}, issuelinks=[link])])
    system.drain()
    assert (bodies(team), places_with(system, WORD)) == (["Open.", "Seen on Mondays."], set())


@pytest.mark.parametrize("private", [False, True])
def test_an_import_takes_what_is_private_only_if_it_asks(system, team, private):
    def said(channel_id):
        return {"channel": channel_id, "ts": slack.TS, "user": "U1", "text": f"In {channel_id}."}

    listings = [{"id": "C1", "name": "hr", "is_private": True}, {"id": "C2", "name": "x", "is_mpim": True}]
    items = [
        *team.backfill("slack", [*listings, said("C1"), said("C2"), said("D1")], private=private)[2:],
        *team.backfill("jira", [jira.issue(**SECURED)], private=private),
    ]
    team.run("replay")
    system.drain()
    assert [each["withheld"] for each in items] == [not private, True, True, not private]
    assert bodies(team) == (["In C1.", "Seen on Mondays."] if private else [])


def test_an_imported_record_whose_place_has_no_name_fails_and_says_why(team):
    team.connect("slack", exclude=["hr-*"])
    said = {"channel": "C1", "ts": slack.TS, "user": "U1", "text": WORD}
    assert "C1" in team.backfill("slack", [said])[0]["error"]["message"]
    assert not team.backfill("slack", [said, {"id": "C1", "name": "ops"}])[0]["withheld"]


def test_an_issue_that_is_secured_later_goes_and_comes_back_when_it_is_opened(system, team):
    team.connect("jira")
    for event in (created(status={"name": "Open"}), commented(), commented("Mine.", id="6")):
        jira.deliver(team, event)
    team.bulk("delete", [each["id"] for each in team.memories() if "Mine." in each["content"]])
    before = team.contents(kinds="event,fact")
    jira.deliver(team, jira.update("security", None, "Managers", 5, **SECURED))
    team.run("replay")
    system.drain()
    assert (len(before), team.contents(kinds="event,fact"), team.found(WORD, mode="keyword")) == (
        3,
        set(),
        [],
    )

    jira.deliver(team, jira.update("security", "Managers", None, 6))
    system.drain()
    assert team.contents(kinds="event,fact") - before == {
        each["content"] for each in team.memories() if "Security: none" in each["content"]
    }
    assert team.contents(kinds="event,fact") >= before


def test_after_the_purge_no_table_holds_an_issue_that_was_secured(system, team):
    team.connect("jira")
    for event in (created(summary=WORD), commented(), jira.update("Rank", "1", "2", summary=WORD)):
        jira.deliver(team, event)
    jira.deliver(team, jira.update("security", None, "Managers", 5, **SECURED))
    system.night(after_days=31)
    assert places_with(system, WORD) == set()


def test_a_channel_that_is_made_private_takes_its_messages_along(team):
    team.connect("slack")
    for channel_id in ("C1", "C12"):
        slack.deliver(team, slack.message(f"In {channel_id}.", channel=channel_id, channel_type="channel"))
    slack.deliver(team, slack.message(WORD, slack.later(9), channel_type="group"))
    assert bodies(team) == ["In C12."]


def test_a_deletion_holds_although_its_place_is_now_filtered_out(team):
    team.connect("slack")
    slack.deliver(team, slack.message())
    ok(team.delete(f"{ME}/integrations/slack"))
    team.connect("slack", exclude=["C1"])
    slack.deliver(team, slack.deletion())
    assert team.memories() == []
