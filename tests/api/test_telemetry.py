import json
import os
import socket
import subprocess
import sys

from memoryops_functions import topology
from memoryops_runtime.events import scheduled_event
from tests.support import github
from tests.support.client import ADMIN_TOKEN, ME, WEBHOOK_SECRET, ok
from tests.support.system import FaultyEmbedder


def test_a_request_is_logged_with_its_own_ids_only(system, team, logs):
    response = team.get("/v1/memory")
    system.anonymous.get(ME)
    mine, strangers = (log for log in logs() if log["message"] == "request")
    expected = {"request_id": response.headers["X-Request-ID"], "workspace_id": team.workspace_id}
    assert mine.items() >= (expected | {"method": "GET", "path": "/v1/memory", "status": 200}).items()
    assert mine["latency_ms"] > 0
    assert (strangers["status"], strangers.get("workspace_id")) == (401, None)


def test_no_log_holds_a_key_a_secret_or_content(system, logs):
    team = system.anonymous.new_workspace()
    team.connect_github()
    system.sql("ALTER TABLE memories ADD CHECK (content NOT LIKE '%refuse%')")
    team.remember("marker", tags=["marker"])
    assert team.post("/v1/memory", json={"content": "marker to refuse"}).status_code == 500
    ok(team.deliver("issues", github.event("opened", issue=github.issue(body="marker to refuse"))))
    team.post("/v1/memory", json={"marker": "marker"})
    team.retrieve("marker")
    team.memories(tags="marker")
    team.delete(f"{ME}/keys/{team.key}")
    system.drain()
    written = str(logs()) + str(system.sql("SELECT error FROM jobs"))
    assert "CheckViolation" in written
    assert not [text for text in ("marker", team.key[15:], ADMIN_TOKEN, WEBHOOK_SECRET) if text in written]


def test_the_metrics(system, team, embedder, capsys):
    team.connect_github()
    for delivery in github.small_week() * 2:
        ok(team.deliver(*delivery))
    system.swap(embedder=FaultyEmbedder(embedder, "Mondays"))
    team.retrieve("exports")
    system.invoke(topology.DECAY, scheduled_event(system.now))
    system.drain()
    system.sweep()

    totals = {}
    for record in map(json.loads, capsys.readouterr().out.splitlines()):
        (directive,) = record["_aws"]["CloudWatchMetrics"]
        assert directive["Namespace"] == "MemoryOps"
        for metric in directive["Metrics"]:
            totals[metric["Name"]] = totals.get(metric["Name"], 0) + sum(record[metric["Name"]])
    assert (
        totals.items() >= {"EventsIngested": 5, "MemoryCount": 4, "DecayUpdates": 4, "DeadLetters": 1}.items()
    )
    assert all(totals[name] > 0 for name in ("JobDuration", "RetrievalDuration", "ProviderLatency"))


def test_in_lambda_spans_reach_x_ray_without_error_messages():
    script = """
from memoryops.platform import telemetry
try:
    with telemetry.span("retrieve"), telemetry.timed("RetrievalDuration"):
        raise ValueError("mark" + "er")
except ValueError:
    pass
"""
    with socket.socket(type=socket.SOCK_DGRAM) as daemon:
        daemon.bind(("127.0.0.1", 0))
        daemon.settimeout(60)
        in_lambda = {
            "LAMBDA_TASK_ROOT": "/var/task",
            "AWS_XRAY_DAEMON_ADDRESS": f"127.0.0.1:{daemon.getsockname()[1]}",
            "_X_AMZN_TRACE_ID": "Root=1-5759e988-bd862e3fe1be46a994272793;Parent=53995c3f42cd8ad8;Sampled=1",
        }
        subprocess.run([sys.executable, "-c", script], env=os.environ | in_lambda, check=True)
        sent = daemon.recv(65536).decode() + daemon.recv(65536).decode()
    assert "## retrieve" in sent
    assert "## RetrievalDuration" in sent
    assert "marker" not in sent
