"""Uses a running MemoryOps as a team would: over HTTP, with signed webhooks."""

import hmac
import json
import secrets
import time

from memoryops.platform.services import utc_now
from memoryops_cli import display
from memoryops_cli.api import Api, ApiError, connected
from memoryops_cli.demo import sample_week
from memoryops_cli.runtime.launch import Running

_PATIENCE_SECONDS = 60


def give_tour(running: Running) -> None:
    assert running.first_key, "the demo starts on an empty folder"
    with connected(running.url, running.first_key) as api:
        with display.progress("Sending a week of activity"):
            events = _send_week(api)
            _wait_for_jobs(api)
        display.say(f"Sent an invented week: {events} GitHub webhooks and {len(sample_week.NOTES)} notes.")
        for question in sample_week.QUESTIONS:
            display.say(f"\n? {question}\n", "bold magenta")
            display.show_retrieved(api.call("POST", "/v1/retrieve", json={"query": question, "limit": 2}))


def _send_week(api: Api) -> int:
    secret = secrets.token_hex(16)
    github = {"source": "github", "webhook_secret": secret}
    path = api.call("POST", "/v1/workspaces/me/integrations", json=github)["webhook_path"]
    events = list(sample_week.webhooks(utc_now()))
    for name, payload in events:
        body = json.dumps(payload).encode()
        signature = "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()
        api.call(
            "POST", path, content=body, headers={"X-GitHub-Event": name, "X-Hub-Signature-256": signature}
        )
    for note in sample_week.NOTES:
        api.call("POST", "/v1/memory", json={"content": note, "memory_type": "semantic", "source": "demo"})
    return len(events)


def _wait_for_jobs(api: Api) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while api.call("GET", "/v1/workspaces/me/stats")["pending_jobs"]:
        if time.monotonic() > deadline:
            raise ApiError("The sample was stored, but its jobs did not finish.")
        time.sleep(0.1)
