import itertools

import pytest

from tests.support import slack
from tests.support.client import ok, refused
from tests.support.slack import TS, deletion, deliver, edit, later, message, reaction


@pytest.fixture
def team(team):
    team.connect("slack")
    return team


def test_the_address_check_is_echoed_only_if_it_is_signed(team):
    check = {"type": "url_verification", "challenge": "abc"}
    assert ok(slack.send(team, check), 200) == {"challenge": "abc"}
    refused(slack.send(team, check, secret="wrong"), 401, "unauthorized")


@pytest.mark.parametrize(("age", "status"), [(200, 200), (-200, 200), (400, 401), (-400, 401)])
def test_the_replay_window(team, age, status):
    assert slack.send(team, {"event": message()}, age=age).status_code == status


def test_a_thread_with_names_and_files(team):
    deliver(team, {"type": "team_join", "user": {"id": "U1", "name": "dba"}})
    deliver(team, {"type": "channel_created", "channel": {"id": "C1", "name": "ops"}})
    deliver(team, message())
    deliver(team, message("<@U1> *see*", later(5), user="U2", thread_ts=TS, files=[{"name": "graph.png"}]))
    reply, root = team.memories()
    link = "https://slack.com/archives/C1/p1772618400000100"
    assert root["content"] == f"dba wrote in #ops\n\nThe pool is full again.\n\n{link}"
    assert reply["content"].startswith("U2 replied in #ops\n\n@dba see\nFiles: graph.png")
    assert reply["thread"] == root["thread"] == f"slack:C1/{TS}"
    assert (root["occurred_at"], root["importance_score"]) == ("2026-03-04T10:00:00.000100Z", 0.35)


def test_joins_make_no_memory_and_a_link_preview_no_version(team):
    deliver(team, message("<@U1> has joined", later(1), subtype="channel_join"))
    deliver(team, message("<https://a.example>"))
    deliver(team, edit("<https://a.example>", 2, attachments=[{"from_url": "x", "text": "A page"}]))
    assert [memory["version"] for memory in team.memories()] == [1]


@pytest.mark.parametrize("step", [1, -1])
def test_a_mention_that_comes_twice_is_one_memory(team, step):
    for event in [message(files=[{"name": "a.png"}]), message(type="app_mention")][::step]:
        deliver(team, event)
    assert ["a.png" in memory["content"] for memory in team.memories()] == [True]


def test_edits_and_reactions_end_alike_in_any_order(team):
    events = [message("First."), edit("Second.", 10), edit("Third.", 20), reaction()]
    for number, order in enumerate(itertools.permutations(events)):
        channel = f"C{number}"
        for event in order:
            deliver(team, event | {"channel": channel, "item": {"channel": channel, "ts": TS}})
        memory, *_ = team.memories()
        assert (memory["content"].split("\n\n")[1], memory["importance_score"]) == ("Third.", 0.37)
    assert team.stats()["memories"] == 24


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_deleted_message_is_gone_in_any_order(team, order):
    events = [message(), edit("The pool is fine.", 10), deletion()]
    for position in order:
        deliver(team, events[position])
    assert (team.found("pool"), team.stats()["memories"], team.stats()["deleted"]) == ([], 0, 1)


def test_reactions_add_a_tenth_at_most_and_can_be_taken_back(team):
    deliver(team, reaction("U0", "reaction_removed", at=90))
    deliver(team, reaction("U0"))
    deliver(team, message())
    assert team.memories()[0]["importance_score"] == 0.35
    for user in range(1, 9):
        deliver(team, reaction(f"U{user}"))
    assert [(each["importance_score"], each["version"]) for each in team.memories()] == [(0.45, 1)]
    ok(team.patch(f"/v1/memory/{team.memories()[0]['id']}", json={"importance_score": 0.1}))
    deliver(team, reaction("U9"))
    assert team.memories()[0]["importance_score"] == 0.1


def alert(minute, text):
    return message("", later(60 * minute), bot_id="B1", username="monitor", attachments=[{"text": text}])


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 2, 0)])
def test_an_apps_repeats_are_folded_and_the_latest_shows(team, order):
    for minute in order * 2:
        deliver(team, alert(minute, f"CPU at 9{minute}.5% on web-1 for {minute}m"))
    (folded,) = team.memories()
    assert "CPU at 92.5% on web-1" in folded["content"]
    assert (folded["importance_score"], folded["metadata"]["repeats"]) == (0.2, 3)
    assert folded["occurred_at"].startswith("2026-03-04T10:00")
    for minute in order:
        assert team.stats()["memories"] == 1
        deliver(team, deletion(later(60 * minute)))
    assert team.stats()["memories"] == 0


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_repeat_that_is_edited_keeps_its_own_words(team, order):
    app = {"bot_id": "B1", "username": "ci"}
    events = [message("Started", **app), edit("Failed", 5, **app), message("Started", later(900), **app)]
    for position in order:
        deliver(team, events[position])
    assert sorted(each["content"].split("\n\n")[1] for each in team.memories()) == ["Failed", "Started"]


def test_notices_about_different_things_are_not_folded(team):
    texts = ["web-1 is down", "web-2 is down", "Deployed 1.2.3", "Deployed 1.2.4", "Merged #8", "Merged #9"]
    for minute, text in enumerate([*texts, "At 4be91c0", "At 5be91c0", "HTTP 500", "HTTP 404"]):
        deliver(team, alert(minute, text))
    deliver(team, alert(60 * 24 * 7, texts[0]))
    assert team.stats()["memories"] == 11


@pytest.mark.parametrize(
    ("texts", "memories"),
    [
        (["Released 1.2", "Released 1.3"], 2),
        (["Refund failed, order=17", "Refund failed, order=18"], 2),
        (["Maintenance on 2026-03-20", "Maintenance on 2026-03-27"], 2),
        (["Load is 3.5 at 2026-03-04T10:00:00Z", "Load is 4.25 at 2026-03-04T10:01:00Z"], 1),
        (["Queue is long, value=17", "Queue is long, value=18"], 1),
    ],
)
def test_only_measures_and_the_time_of_sending_may_differ_between_repeats(team, texts, memories):
    for minute, text in enumerate(texts):
        deliver(team, alert(minute, text))
    assert team.stats()["memories"] == memories


def test_a_channel_is_excluded_by_its_id_or_name(team):
    ok(team.delete("/v1/workspaces/me/integrations/slack"))
    team.connect("slack", exclude=["C2", "#random"])
    for channel, name in (("C1", "ops"), ("C3", "random")):
        deliver(team, {"type": "channel_created", "channel": {"id": channel, "name": name}})
    for channel in ("C1", "C2", "C3"):
        deliver(team, message(channel=channel))
    assert [memory["metadata"]["channel"] for memory in team.memories()] == ["C1"]
