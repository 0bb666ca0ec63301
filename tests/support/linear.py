"""Small Linear events, and their signature."""

import json

from tests.support.client import WEBHOOK_SECRET, ok, signature


def send(team, payload, age=0, secret=WEBHOOK_SECRET):
    body = json.dumps(payload | {"webhookTimestamp": int((team.clock() - age) * 1000)}).encode()
    return team.send_webhook("linear", body, {"Linear-Signature": signature(body, secret).partition("=")[2]})


def deliver(team, payload):
    return ok(send(team, payload), 200)


def event(action, kind, minute=0, updated_from=None, **data):
    times = {"createdAt": "2026-03-04T10:00:00Z", "updatedAt": f"2026-03-04T10:{minute:02}:00Z"}
    return {
        "action": action,
        "type": kind,
        "actor": {"name": "Planner"},
        "url": "https://linear.example/acme/issue/WEB-3",
        "data": times | data,
        "updatedFrom": updated_from,
    }


def issue(action="create", minute=0, updated_from=None, **data):
    defaults = {"id": "i1", "identifier": "WEB-3", "title": "The menu overflows", "team": {"key": "WEB"}}
    return event(action, "Issue", minute, updated_from, **(defaults | data))


def comment(action="create", body="Only on phones.", minute=0):
    parent = {"id": "i1", "title": "The menu overflows"}
    changed = {"body": "earlier"} if action == "update" else None
    return event(
        action, "Comment", minute, changed, id="c1", body=body, issue=parent, user={"name": "Tester"}
    )
