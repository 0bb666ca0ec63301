"""The mix of requests, and a client that is light enough to share the cores with the service."""

import http.client
import json
import random
import threading
import time
from dataclasses import dataclass, field

from bench.texts import text
from tests.support import github
from tests.support.client import signature

MIX = {"retrieve": 15, "search": 10, "get": 25, "list": 15, "store": 10, "edit": 5, "webhook": 20}

_connections = threading.local()


@dataclass
class Tenant:
    team: object
    ids: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Sample:
    kind: str
    status: int
    """0 if there was no answer."""
    due: float
    ms: float
    """From when it was due, so that waiting to be sent counts."""


def send(tenant, kind, seed, due):
    method, path, body, headers = _request(tenant, kind, random.Random(seed))
    try:
        connection = _connection(tenant.team.base_url)
        connection.request(method, path, body, {"Content-Type": "application/json", **headers})
        reply = connection.getresponse()
        reply.read()
        status = reply.status
    except (OSError, http.client.HTTPException):
        connection.close()
        status = 0
    return Sample(kind, status, due, (time.monotonic() - due) * 1000)


def _connection(url):
    now = time.monotonic()
    if not hasattr(_connections, "open"):
        _connections.open = http.client.HTTPConnection(url.host, url.port, timeout=60)
    elif now - _connections.used > 3:  # The server is about to close it.
        _connections.open.close()
    _connections.used = now
    return _connections.open


def _request(tenant, kind, dice):
    team, number = tenant.team, dice.randrange(10**12)
    query, content, one = text(number, 7), note(number), f"/v1/memory/{dice.choice(tenant.ids)}"
    if kind == "webhook":
        issue, comment = github.issue(number=number % 200), github.comment(content, id=number)
        body = json.dumps(github.event("created", issue=issue, comment=comment)).encode()
        headers = {"X-GitHub-Event": "issue_comment", "X-Hub-Signature-256": signature(body)}
        return "POST", f"/v1/ingest/github/{team.workspace_id}", body, headers
    method, path, fields = {
        "retrieve": ("POST", "/v1/retrieve", {"query": query}),
        "search": ("POST", "/v1/memory/search", {"query": query}),
        "get": ("GET", one, None),
        "list": ("GET", "/v1/memory", None),
        "store": ("POST", "/v1/memory", {"content": content}),
        "edit": ("PATCH", one, {"content": content}),
    }[kind]
    return method, path, fields and json.dumps(fields).encode(), {"X-API-Key": team.key}


def note(seed):
    """Two passages, so that hardly two notes are alike."""
    return f"{text(f'{seed} a', 12)} {text(f'{seed} b', 12)}"
