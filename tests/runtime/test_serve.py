import os
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support import github
from tests.support.client import ME, eventually, ok, refused
from tests.support.runtime import Runtime, is_alive, one_error_line, run, settle


@pytest.fixture
def closed_port():
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        yield unlistening.getsockname()[1]


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_whole_group_stops_everything_cleanly(runtime, stop_signal):
    started = runtime.descendants()
    assert "postgres" in {process.name() for process in started}
    os.killpg(runtime.process.pid, stop_signal)
    assert runtime.process.wait(60) == 0
    eventually(lambda: not any(map(is_alive, started)))
    assert not (runtime.data / "postgres" / "postmaster.pid").exists()
    assert "Traceback" not in runtime.log_text


def test_only_the_api_listens_and_only_on_loopback(shared_runtime):
    processes = [psutil.Process(shared_runtime.process.pid), *shared_runtime.descendants()]
    listening = {
        f"http://{each.laddr.ip}:{each.laddr.port}"
        for process in processes
        if is_alive(process)
        for each in process.net_connections()
        if each.status == psutil.CONN_LISTEN
    }
    assert listening == {shared_runtime.url}
    assert shared_runtime.url.startswith("http://127.0.0.1:")


def test_a_generated_admin_token_is_kept_private(tmp_path, settings):
    with Runtime(tmp_path, MEMORYOPS_ADMIN_TOKEN="") as runtime:
        token = (runtime.data / "admin-token").read_text().strip()
        ok(
            runtime.anonymous.post("/v1/workspaces", json={"name": "x"}, headers={"X-Admin-Token": token}),
            201,
        )
        assert token not in runtime.greeting + runtime.log_text
        for name in (".", "admin-token", "encryption-key", "database-url"):
            assert stat.S_IMODE((runtime.data / name).stat().st_mode) & 0o077 == 0


def test_a_second_serve_on_the_same_folder_gets_one_line(shared_runtime):
    assert "Another `memoryops serve` is using" in one_error_line(
        run("serve", "--port", "0", cwd=shared_runtime.folder)
    )
    assert ok(shared_runtime.anonymous.get("/health/ready"))["status"] == "ok"


def test_a_taken_port_gets_one_line(shared_runtime, tmp_path):
    port = shared_runtime.url.rpartition(":")[2]
    assert f"Port {port} is already in use" in one_error_line(run("serve", "--port", port, cwd=tmp_path))


def test_a_failed_model_download_gets_one_line(tmp_path, closed_port):
    offline = {
        "MEMORYOPS_CACHE_DIR": str(tmp_path / "cache"),
        "HF_ENDPOINT": f"http://127.0.0.1:{closed_port}",
    }
    result = run("serve", "--port", "0", cwd=tmp_path, HF_HOME=str(tmp_path / "hub"), **offline)
    assert "Cannot download the model" in one_error_line(result)


def test_a_failed_postgres_download_gets_one_line(settings, open_folder, closed_port):
    (open_folder / "models").symlink_to(settings.cache_dir / "models")
    offline = {
        "MEMORYOPS_CACHE_DIR": str(open_folder),
        "MEMORYOPS_CONDA_CHANNEL": f"http://127.0.0.1:{closed_port}/c",
    }
    assert "Cannot download postgresql-18" in one_error_line(
        run("serve", "--port", "0", cwd=open_folder, **offline)
    )


def test_a_data_folder_that_is_a_file_gets_one_line(tmp_path):
    (tmp_path / "file").touch()
    assert "as the data folder" in one_error_line(run("serve", "--data", "file", cwd=tmp_path))


def test_another_database_can_be_used(tmp_path, settings, new_database):
    with Runtime(tmp_path, MEMORYOPS_DATABASE_URL=new_database("")) as runtime:
        runtime.team.remember("stored elsewhere")
        assert not (runtime.data / "postgres").exists()


def test_lambdas_payload_limit_is_enforced_on_the_encoded_event(shared_runtime):
    team = shared_runtime.anonymous.new_workspace()
    team.connect_github()
    ok(team.deliver("ping", {"zen": "x" * 3_000_000}), 202)
    refused(team.deliver("ping", {"zen": "x" * 7_000_000}), 413, "payload_too_large")
    form = b"payload=" + b"x" * 5_000_000
    refused(
        team.deliver("ping", form, Content_Type="application/x-www-form-urlencoded"), 413, "payload_too_large"
    )
    assert team.stats()["events"] == 1


def test_twenty_at_once_make_one_memory(shared_runtime):
    team = shared_runtime.anonymous.new_workspace()
    team.connect_github()

    def store(_):
        return ok(team.post("/v1/memory", json={"content": "once"}, headers={"Idempotency-Key": "once"}))[
            "id"
        ]

    with ThreadPoolExecutor(20) as threads:
        assert (
            len(set(threads.map(lambda _: ok(team.deliver(*github.small_week()[0]))["event_id"], range(20))))
            == 1
        )
        assert len(set(threads.map(store, range(20)))) == 1
    assert (team.stats()["events"], team.stats()["memories"]) == (1, 2)


def test_concurrent_requests_lose_no_update_and_pass_no_limit(shared_runtime):
    team = shared_runtime.anonymous.new_workspace()
    path = f"/v1/memory/{team.remember('start')['id']}"

    def edit(n):
        return team.patch(path, json={"content": f"edit {n}"}, headers={"If-Match": "1"}).status_code

    with ThreadPoolExecutor(10) as threads:
        assert sorted(threads.map(edit, range(10))) == [200] + [409] * 9
        list(threads.map(lambda _: team.search("edit"), range(20)))
        assert ok(team.get(path))["access_count"] == 20
        team.configure(rate_limits={"api": 6})
        assert sorted(threads.map(lambda _: team.get(ME).status_code, range(20))) == [200] * 5 + [429] * 15


def test_the_schedules_run_and_metrics_are_written(shared_runtime):
    shared_runtime.team.remember_many(["something to embed"])
    settle(shared_runtime.team)
    metrics = shared_runtime.data / "metrics.jsonl"
    eventually(lambda: "MemoryCount" in metrics.read_text() and "JobDuration" in metrics.read_text())
    eventually((shared_runtime.data / "decay.last-run").exists)


def test_a_batch_of_corrections_does_not_deadlock_with_searches(shared_runtime):
    team = shared_runtime.anonymous.new_workspace()
    ids = team.remember_many([f"pool note {n}" for n in range(100)])
    with ThreadPoolExecutor(2) as threads:
        searches = threads.map(lambda _: team.search("pool", limit=100), range(30))
        for _ in range(3):
            ids = team.remember_many([{"content": "pool note", "supersedes": old} for old in reversed(ids)])
        assert all(reply["degraded"] == [] for reply in searches)
    assert team.stats()["memories"] == 100
