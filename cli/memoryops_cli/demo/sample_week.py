"""An invented week in one repository, as GitHub would report it. The accounts are roles, not people."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

Json = dict[str, Any]

_REPOSITORY = {"full_name": "example/checkout", "default_branch": "main"}
_SITE = "https://github.example/example/checkout"

NOTES = [
    "Deploys to production are frozen on Fridays after 14:00 UTC, unless the on-call engineer approves.",
    "The staging database is restored from an anonymised snapshot every Monday morning.",
]

QUESTIONS = [
    "why were customers billed twice?",
    "who objected to the bigger connection pool, and why?",
    "can I ship on a Friday afternoon?",
]


def webhooks(now: datetime) -> Iterator[tuple[str, Json]]:
    """Each event's name and payload, oldest first."""

    def ago(days: float) -> str:
        return (now - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ")

    bug = _item(
        "issues", 41, "on-call", "Customers are charged twice when the payment call times out", ago(6)
    )
    bug["body"] = "Seven orders had two charges last night. The provider was slow, and our client retried."
    fix = _item("pull", 42, "backend-dev", "Send an idempotency key with every charge", ago(5))
    fix["body"] = "Fixes #41. A retry after a time-out made a second charge. The order id is now the key."
    pool = _item("pull", 43, "platform-dev", "Raise the database pool from 20 to 200 connections", ago(3))
    pool["body"] = "Requests queue for a connection at the lunchtime peak."
    flaky = _item("issues", 44, "frontend-dev", "The basket test fails about once in ten runs", ago(1))
    flaky["body"] = "It clicks Pay before the total has loaded."

    yield "issues", _event("opened", "on-call", issue=bug)
    yield "issues", _event("labeled", "on-call", issue=bug, label={"name": "incident"})
    cause = "The retry in payments/client.py looks like a new request to the provider."
    yield "issue_comment", _event("created", "backend-dev", issue=bug, comment=_said(bug, cause, ago(5.5)))
    yield "pull_request", _event("opened", "backend-dev", pull_request=fix)
    approval = _said(fix, "Tested against the provider's sandbox.", ago(4.5)) | {"state": "approved"}
    yield "pull_request_review", _event("submitted", "tech-lead", pull_request=fix, review=approval)
    merged = fix | {"merged": True, "merged_at": ago(4), "base": {"ref": "main"}}
    yield "pull_request", _event("closed", "tech-lead", pull_request=merged)
    yield "issues", _event("closed", "on-call", issue=bug | {"closed_at": ago(4)})
    yield "pull_request", _event("opened", "platform-dev", pull_request=pool)
    doubt = "Six pods with a pool of 200 would exceed the server's 500 connections. Use 60."
    objection = _said(pool, doubt, ago(2.5)) | {"state": "changes_requested"}
    yield "pull_request_review", _event("submitted", "tech-lead", pull_request=pool, review=objection)
    commit = {"id": "9f2c41d07be3", "message": "Index orders by customer", "timestamp": ago(2)}
    push = {"ref": "refs/heads/orders-index", "commits": [commit], "head_commit": commit}
    yield "push", _event(None, "platform-dev", **push, compare=f"{_SITE}/compare/orders-index")
    yield "issues", _event("opened", "frontend-dev", issue=flaky)


def _item(path: str, number: int, author: str, title: str, at: str) -> Json:
    url = f"{_SITE}/{path}/{number}"
    return {
        "number": number,
        "title": title,
        "user": {"login": author},
        "html_url": url,
        "created_at": at,
        "updated_at": at,
    }


def _said(item: Json, body: str, at: str) -> Json:
    return {
        "id": item["number"],
        "body": body,
        "html_url": item["html_url"],
        "created_at": at,
        "submitted_at": at,
    }


def _event(action: str | None, sender: str, **parts: object) -> Json:
    return {"action": action, "repository": _REPOSITORY, "sender": {"login": sender}, **parts}
