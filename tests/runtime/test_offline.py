"""The product in a network namespace with only loopback. Run as a program, this is what goes on inside."""

import fcntl
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import github
from tests.support.client import ok
from tests.support.clones import throwaway_home
from tests.support.runtime import Runtime, run, settle

UNSHARE = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"])]
SET_FLAGS, UP = 0x8914, 1


def test_after_the_downloads_everything_works_with_only_loopback(server, tmp_path):
    if sys.platform != "linux" or subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a network namespace here")
    command = [*UNSHARE, sys.executable, "-m", "tests.runtime.test_offline", tmp_path]
    result = subprocess.run(
        command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=300
    )
    assert (result.returncode, result.stdout) == (0, "worked\n"), result.stderr


def use_everything(runtime, folder):
    team = runtime.team
    team.connect_github()
    for delivery in github.small_week():
        ok(team.deliver(*delivery))
    (folder / "guide.md").write_text("# Zoo\n\nThe walrus is fed at noon.")
    for command in (
        ["sync", "."],
        ["remember", "a note", "--importance", "0.9"],
        ["remember", "a note", "--importance", "0.9"],
    ):
        address = {"MEMORYOPS_URL": runtime.url, "MEMORYOPS_API_KEY": team.key}
        assert run(*command, cwd=folder, **address, **throwaway_home(folder / ".home")).returncode == 0
    settle(team)
    assert (team.run("promote")["promoted"], team.run("decay")["updated"] > 0) == (1, True)
    team.run("reindex")
    settle(team)
    reply = team.retrieve("when does the sea mammal eat?")
    assert (reply["memories"][0]["source_ref"], reply["degraded"], team.stats()["dead_letters"]) == (
        "guide.md",
        [],
        0,
    )


if __name__ == "__main__":
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_FLAGS, struct.pack("16sH14x", b"lo", UP))
    addresses = Path("/proc/net/route").read_text().splitlines()[1:]
    assert not addresses, "there is a route out"
    with Runtime(Path(sys.argv[1])) as running:
        use_everything(running, Path(sys.argv[1]))
    print("worked")
