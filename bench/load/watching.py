"""The runtime's memory and backlog, sampled while it is under load."""

import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

_EVERY_SECONDS = 15


@dataclass(frozen=True)
class Reading:
    at: float
    jobs: int
    python_mb: float
    postgres_mb: float


@contextmanager
def watching(runtime):
    readings, done = [], threading.Event()

    def watch():
        with runtime.database() as database:
            while not done.wait(_EVERY_SECONDS):
                jobs = database.execute("SELECT count(*) FROM jobs").fetchone()["count"]
                readings.append(Reading(time.monotonic(), jobs, *_megabytes(runtime)))

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield readings
    finally:
        done.set()
        thread.join()


def _megabytes(runtime):
    """PSS, which counts a shared page once."""
    sizes = [0.0, 0.0]
    for process in [psutil.Process(runtime.process.pid), *runtime.descendants()]:
        with suppress(psutil.NoSuchProcess):
            sizes[process.name() == "postgres"] += process.memory_full_info().pss / 1e6
    return sizes
