"""Sends the sample week as a team would: over HTTP, with signed webhooks."""

import hmac
import json
import secrets
import time
from datetime import UTC, datetime

from memoryops_cli.api import Api, ApiError
from memoryops_cli.demo import sample_week

_PATIENCE_SECONDS = 180


def send_week(api: Api) -> int:
    secret = secrets.token_hex(16)
    path = api.integration.create("github", secret)["webhook_path"]
    events = list(sample_week.webhooks(datetime.now(UTC)))
    for name, payload in events:
        body = json.dumps(payload).encode()
        signature = "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()
        api.call(
            "POST", path, content=body, headers={"X-GitHub-Event": name, "X-Hub-Signature-256": signature}
        )
    for note in sample_week.NOTES:
        api.remember(note, memory_type="semantic", source="demo")
    return len(events)


def wait_for_jobs(api: Api) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while api.workspace.stats()["pending_jobs"]:
        if time.monotonic() > deadline:
            raise ApiError("The sample was stored, but its jobs did not finish.")
        time.sleep(0.1)
