"""The runtime's memory, processor time, size and backlog, sampled while it is under load."""

import threading
from collections import Counter
from contextlib import contextmanager, suppress

import psutil

_EVERY_SECONDS = 15


@contextmanager
def watching(runtime):
    readings, done = [reading(runtime)], threading.Event()

    def watch():
        while not done.wait(_EVERY_SECONDS):
            readings.append(reading(runtime))

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield readings
    finally:
        done.set()
        thread.join()
    readings.append(reading(runtime))


def reading(runtime):
    query = "SELECT count(*) AS jobs, pg_database_size(current_database()) AS bytes FROM jobs"
    with runtime.database() as database:
        read = Counter(database.execute(query).fetchone())
    for process in [psutil.Process(runtime.process.pid), *runtime.descendants()]:
        with suppress(psutil.NoSuchProcess):
            side = "postgres" if process.name() == "postgres" else "python"
            read[f"{side}_mb"] += process.memory_full_info().pss / 1e6  # A shared page counts once.
            read[f"{side}_ms"] += sum(process.cpu_times()[:4]) * 1000  # With its children that ended.
    return read
