"""What GitHub's payloads have in common."""

from memoryops.sources.payload import Payload


def login(*users: Payload) -> str:
    """The first user that is there. GitHub calls a deleted account "ghost"."""
    return next((user["login"].text for user in users if user["login"].text), "ghost")


def repository(payload: Payload) -> str:
    return payload["repository"]["full_name"].text


def is_default_branch(payload: Payload, branch: str) -> bool:
    return bool(branch) and branch == payload["repository"]["default_branch"].text
