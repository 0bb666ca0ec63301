"""What GitHub's events say holds, and who takes part in them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from memoryops.sources.effects import Account, Effect, State
from memoryops.sources.fixes import fixed_by, fixes_of_commit
from memoryops.sources.github.common import repository
from memoryops.sources.github.discussions import Discussion
from memoryops.sources.markdown import plain
from memoryops.sources.payload import Payload

_STATUS_AFTER = {"opened": "open", "reopened": "open", "closed": "closed"}
_CHANGES = {
    *_STATUS_AFTER,
    "edited",
    "assigned",
    "unassigned",
    "labeled",
    "unlabeled",
    "review_requested",
    "review_request_removed",
}
_MOST_COMMITS = 100


def of_event(event_type: str, payload: Payload) -> Iterator[Effect]:
    action, discussion = payload["action"].text, Discussion(payload)
    if event_type in ("issues", "pull_request") and action in _CHANGES and discussion.item["number"]:
        yield of_item(discussion, action)
    elif (event_type, action) == ("pull_request_review", "submitted"):
        yield from of_review(discussion, payload["review"])
    for commit in payload["commits"].items[:_MOST_COMMITS] if event_type == "push" else ():
        yield from fixes_of_commit(
            commit["id"].text, commit["message"].text, repository(payload), commit["timestamp"].time
        )
        author = commit["author"]
        yield Account(
            author["username"].text, [author["name"].text, author["username"].text], author["email"].text
        )
    yield from accounts(payload["sender"], payload["assignee"], payload["requested_reviewer"])


def of_item(discussion: Discussion, action: str = "") -> State:
    item, payload = discussion.item, discussion.payload
    is_merged = action != "opened" and bool(item["merged"] or item["merged_at"])
    status = "merged" if is_merged else _STATUS_AFTER.get(action, item["state"].text)
    whole = {"status": [status]} if status else {}
    if "assignees" in item or "assignee" in item:
        whole["assignee"] = [user["login"].text for user in item["assignees"].items or [item["assignee"]]]
    if "labels" in item:
        labels = [label["name"].text for label in item["labels"].items]
        whole["label"] = [*labels, payload["label"]["name"].text] if action == "labeled" else labels
    added = {
        "reviewer": [
            _reviewer(each) for each in (*item["requested_reviewers"].items, *item["requested_teams"].items)
        ]
    }
    removed = {}
    asked = _reviewer(payload["requested_reviewer"] or payload["requested_team"])
    if action == "review_request_removed":
        removed["reviewer"] = [asked]
    else:
        added["reviewer"].append(asked)
    if discussion.kind == "pull_request":
        text = f"{item['title'].text}\n{plain(item['body'].text)}"
        whole["fixes"] = [] if status == "closed" else fixed_by(text, repository(payload))
    if is_merged:
        merger = item["merged_by"] or (payload["sender"] if action == "closed" else Payload(None))
        added |= {"merged_by": [merger["login"].text], "merged_into": [item["base"]["ref"].text]}
    times = {"opened": item["created_at"], "closed": item["merged_at"] or item["closed_at"]}
    at = times.get(action, item["updated_at"]).time or item["updated_at"].time
    return replace(
        _state(discussion, at), is_opening=action == "opened", whole=whole, added=added, removed=removed
    )


def of_review(discussion: Discussion, review: Payload) -> Iterator[State]:
    # An author's reply to a comment comes as a review too.
    if (reviewer := review["user"]["login"].text) not in ("", discussion.author):
        yield replace(_state(discussion, review["submitted_at"].time), added={"reviewer": [reviewer]})


def accounts(*users: Payload) -> Iterator[Account]:
    for user in users:
        if user["type"].text in ("", "User"):
            yield Account(user["login"].text, [user["name"].text, user["login"].text], user["email"].text)


def _state(discussion: Discussion, at: datetime | None) -> State:
    repo = repository(discussion.payload)
    return State(subject=discussion.reference, at=at, thread=discussion.thread, repo=repo)


def _reviewer(user_or_team: Payload) -> str:
    return (user_or_team["login"] or user_or_team["slug"] or user_or_team["name"]).text
