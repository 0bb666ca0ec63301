"""The local runtime's warm start and idle memory."""

import statistics
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.runtime import Runtime, settle

MEMORIES = 1000
STARTS = 7
IDLE_SECONDS = 10


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Runtime(Path(folder)) as runtime:
        for start in range(0, MEMORIES, 500):
            runtime.team.remember_many(
                [f"Deploy {n} changed the pool size." for n in range(start, start + 500)]
            )
        settle(runtime.team)
        seconds = [_warm_start(runtime) for _ in range(STARTS)]
        time.sleep(IDLE_SECONDS)
        processes = [psutil.Process(runtime.process.pid), *runtime.descendants()]
        memory = [process.memory_full_info() for process in processes]
    print(f"Warm start to a first hybrid retrieval: median {statistics.median(seconds):.2f} s,", end=" ")
    print(f"slowest {max(seconds):.2f} s of {STARTS}")
    print(
        f"Idle memory of {len(processes)} processes: {sum(each.pss for each in memory) / 1e6:.0f} MB (PSS),",
        end=" ",
    )
    print(f"{sum(each.rss for each in memory) / 1e6:.0f} MB with shared pages counted in each (RSS)")


def _warm_start(runtime: Runtime) -> float:
    runtime.stop()
    began = time.perf_counter()
    reply = runtime.start().team.retrieve("what changed the pool?")
    elapsed = time.perf_counter() - began
    if reply["degraded"] or not reply["memories"]:
        raise SystemExit("The runtime answered before it was ready.")
    return elapsed


if __name__ == "__main__":
    main()
