"""Small Slack events, and their signature."""

import json

from tests.support.client import WEBHOOK_SECRET, ok, signature

TS = "1772618400.000100"


def send(team, payload, age=0, secret=WEBHOOK_SECRET):
    body, stamp = json.dumps(payload).encode(), str(int(team.clock() - age))
    signed = signature(f"v0:{stamp}:".encode() + body, secret).replace("sha256", "v0")
    return team.send_webhook("slack", body, {"X-Slack-Signature": signed, "X-Slack-Request-Timestamp": stamp})


def deliver(team, event):
    return ok(send(team, {"type": "event_callback", "event_id": "Ev1", "event": event}), 200)


def later(seconds):
    return f"{float(TS) + seconds:.6f}"


def message(text="The pool is full again.", ts=TS, **fields):
    return {"type": "message", "channel": "C1", "user": "U1", "text": text, "ts": ts, **fields}


def edit(text, at, **fields):
    return message(None, later(at), subtype="message_changed", message=message(text, **fields))


def deletion(ts=TS):
    return message(None, later(900), subtype="message_deleted", deleted_ts=ts)


def reaction(user="U2", kind="reaction_added", at=60):
    item = {"channel": "C1", "ts": TS}
    return {"type": kind, "user": user, "reaction": "eyes", "item": item, "event_ts": later(at)}
