"""How much background work this machine, or the container that we are in, can take."""

import math
import os
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")

# For PostgreSQL and the workers that answer requests, and for each that embeds.
_RESERVED_BYTES, _WORKER_BYTES = 1_000_000_000, 400_000_000
_MOST_WORKERS = 8


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, (CGROUP / "cpu.max").read_text().split())
        return min(usable, math.ceil(quota / period))
    return usable


def memory_bytes() -> int:
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with suppress(OSError, ValueError):
        return min(installed, int((CGROUP / "memory.max").read_text()))
    return installed


def background_workers(cores: int, memory_bytes: int) -> int:
    """Half the cores, or two where there are two. They run at a low priority, so requests come first."""
    by_memory = (memory_bytes - _RESERVED_BYTES) // _WORKER_BYTES
    return max(1, min(max(cores // 2, min(cores, 2)), by_memory, _MOST_WORKERS))
