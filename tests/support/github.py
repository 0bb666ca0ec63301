"""Small GitHub payloads, and the public samples where they are present."""

from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[3] / "shared" / "data" / "webhooks" / "github"
SITE = "https://github.example/acme/api"
CREATED, UPDATED = "2026-03-04T10:00:00Z", "2026-03-04T11:00:00Z"


def samples():
    if not SAMPLES.is_dir():
        pytest.skip("the public GitHub samples are not beside this checkout")
    return [(file.parent.name, file.read_bytes()) for file in sorted(SAMPLES.glob("*/*.json"))]


def event(action, sender="sender", **parts):
    repository = {"full_name": "acme/api", "default_branch": "main", "pushed_at": 1772618400}
    return {"action": action, "repository": repository, "sender": {"login": sender}, **parts}


def issue(**fields):
    return {
        "number": 7,
        "title": "Exports time out",
        "body": "Large exports hit the gateway limit. See OPS-12.",
        "user": {"login": "reporter"},
        "html_url": f"{SITE}/issues/7",
        "labels": [{"name": "bug"}],
        "created_at": CREATED,
        "updated_at": UPDATED,
        **fields,
    }


def pull_request(**fields):
    defaults = {
        "number": 8,
        "title": "Rewrite the README",
        "body": "New joiners could not find the set-up steps.",
        "user": {"login": "author"},
        "html_url": f"{SITE}/pull/8",
        "labels": [],
        "head": {"ref": "readme"},
        "base": {"ref": "main"},
    }
    return issue(**(defaults | fields))


def comment(body="It only happens on Mondays.", **fields):
    return {
        "id": 501,
        "body": body,
        "user": {"login": "commenter", "type": "User"},
        "html_url": f"{SITE}/issues/7#issuecomment-501",
        "created_at": CREATED,
        "updated_at": CREATED,
        **fields,
    }


def review(state, body="Please add a test."):
    url = f"{SITE}/pull/8#pullrequestreview-9"
    return {
        "id": 9,
        "state": state,
        "body": body,
        "user": {"login": "reviewer"},
        "html_url": url,
        "submitted_at": UPDATED,
    }


def push(ref="refs/heads/main", messages=("Cap the pool at 20",), **fields):
    commits = [
        {
            "id": f"{at:07x}" + "0" * 33,
            "message": message,
            "author": {"username": "author"},
            "modified": ["db/pool.py"],
        }
        for at, message in enumerate(messages, start=0xABCDEF0)
    ]
    parts = {
        "ref": ref,
        "before": "1" * 40,
        "after": "2" * 40,
        "commits": commits,
        "compare": f"{SITE}/compare/1...2",
    }
    return event(None, **(parts | fields))


def small_week():
    return [
        ("issues", event("opened", issue=issue())),
        ("issue_comment", event("created", issue=issue(), comment=comment())),
        ("pull_request", event("opened", pull_request=pull_request())),
        ("push", push()),
        ("ping", {"zen": "Hello."}),
    ]
