"""What Jira restricts: issues with a security level, and comments that only some may read."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from memoryops.sources.effects import Access, Place
from memoryops.sources.payload import Payload

LEFT_OUT = "left_out"
"""Marks what remains of a restricted comment."""


def of_issue(fields: Payload, changelog: Payload) -> Access | None:
    """None if the event does not say. Cloud's comment events never do."""
    if fields["security"]:
        return "private"
    for change in changelog["items"].items:
        if change["field"].text.lower() in ("security", "security level"):
            return "private" if change["toString"] or change["to"] else "open"
    return "open" if "security" in fields else None


def comments(payload: Payload, fields: Payload, at: datetime | None) -> Iterator[Place]:
    """A comment is a place too, since one event may say that it is restricted and the next leave that out."""
    own = payload["comment"] or payload["worklog"]
    is_about_it = payload["webhookEvent"].text.startswith(("comment_", "worklog_"))
    if is_about_it or _is_restricted(own):
        yield replace(_place(own, at), is_aside=not is_about_it)
    for listed in filter(_is_restricted, fields["comment"]["comments"].items):
        yield replace(_place(listed, at), is_aside=True)


def without_private(value: Any, name: str = "") -> Any:
    """Linked issues lose their titles too, since an event does not say whether those are secured."""
    if isinstance(value, list):
        return [without_private(item, name) for item in value]
    if not isinstance(value, dict):
        return value
    if name in ("comment", "comments", "worklog", "worklogs") and _is_restricted(Payload(value)):
        return {"id": value.get("id"), "visibility": True, LEFT_OUT: True}
    if name in ("inwardIssue", "outwardIssue", "subtasks", "parent"):
        return {key: member for key, member in value.items() if key != "fields"}
    return {key: without_private(member, key) for key, member in value.items()}


def _place(comment: Payload, at: datetime | None) -> Place:
    is_said_open = "visibility" in comment
    access: Access | None = "private" if _is_restricted(comment) else "open" if is_said_open else None
    return Place(id=comment["id"].text and f"comment/{comment['id'].text}", access=access, at=at)


def _is_restricted(comment: Payload) -> bool:
    """To a role or a group, or, in a service desk, to its agents."""
    is_internal = any(
        each["key"].text == "sd.public.comment" and each["value"]["internal"]
        for each in comment["properties"].items
    )
    return bool(comment["visibility"]) or comment["jsdPublic"].is_false or is_internal
