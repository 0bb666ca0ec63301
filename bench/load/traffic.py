"""The mix of requests, and a client that is light enough to share the cores with the service."""

import http.client
import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from bench.texts import text
from memoryops.core.fields import MAX_BATCH
from tests.support import github
from tests.support.client import eventually, signature

MIX = {"retrieve": 15, "search": 10, "get": 25, "list": 15, "store": 10, "edit": 5, "webhook": 20}

CONNECTIONS = 200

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


def grow(runtime, tenants, size):
    for tenant in tenants:
        while missing := min(size - len(tenant.ids), MAX_BATCH):
            tenant.ids += tenant.team.remember_many([note(random.random()) for _ in range(missing)])
    wait_for_jobs(runtime)
    with runtime.database() as database:
        database.execute("VACUUM ANALYZE")  # Or else autovacuum does it in mid-measurement.


def wait_for_jobs(runtime):
    with runtime.database() as database:
        eventually(lambda: time.sleep(0.2) or not database.execute("SELECT 1 FROM jobs").fetchone(), 3600)


def offer(tenants, rate, seconds, seed):
    """Requests arrive at random, whether or not the earlier ones have been answered."""
    dice, began, elapsed, sent = random.Random(seed), time.monotonic(), 0.0, []
    with ThreadPoolExecutor(CONNECTIONS) as threads:
        while (elapsed := elapsed + dice.expovariate(rate)) < seconds:
            time.sleep(max(0, began + elapsed - time.monotonic()))
            sent.append(
                threads.submit(send, dice.choice(tenants), any_kind(dice), dice.random(), began + elapsed)
            )
    return [each.result() for each in sent]


def any_kind(dice):
    return dice.choices(list(MIX), list(MIX.values()))[0]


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
    if not hasattr(_connections, "open") or _connections.open.port != url.port:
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
