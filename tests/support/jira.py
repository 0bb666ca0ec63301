"""Small Jira events, and their signature."""

import json

from tests.support.client import WEBHOOK_SECRET, ok, signature

SITE = "https://jira.example"
CREATED = "2026-03-04T10:00:00.000+0000"


def send(team, payload, secret=WEBHOOK_SECRET):
    body = json.dumps(payload).encode()
    return team.send_webhook("jira", body, {"X-Hub-Signature": signature(body, secret)})


def deliver(team, payload):
    return ok(send(team, payload), 202)


def issue(key="OPS-12", **fields):
    defaults = {
        "summary": "Invoices are sent twice",
        "description": "Seen on *Mondays*.",
        "reporter": {"displayName": "Support Desk"},
        "project": {"key": key.partition("-")[0]},
        "created": CREATED,
    }
    number = f"100{key.partition('-')[2]}"
    return {
        "id": number,
        "key": key,
        "self": f"{SITE}/rest/api/2/issue/{number}",
        "fields": defaults | fields,
    }


def comment(body="It is the retry.", **fields):
    address = f"{SITE}/rest/api/2/issue/10012/comment/5"
    author = {"displayName": "On Call"}
    return {"id": "5", "self": address, "body": body, "author": author, "created": CREATED, **fields}


def event(name, minute=0, **parts):
    stamp = 1772618400_000 + minute * 60_000
    return {"webhookEvent": name, "timestamp": stamp, "user": {"displayName": "Triager"}, **parts}


def update(field, before, after, minute=1, **fields):
    changelog = {"items": [{"field": field, "fromString": before, "toString": after}]}
    return event("jira:issue_updated", minute, issue=issue(**fields), changelog=changelog)
