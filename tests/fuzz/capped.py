"""Reads each oversized file with little memory to spare, and prints what came of it as JSON."""

import json
import resource
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil

from memoryops.platform.errors import SetupError
from tests.fuzz import oversize

SPARE_BYTES = 200_000_000


@contextmanager
def memory_cap():
    """It binds the whole process. Only Linux enforces it."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + SPARE_BYTES, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def refusal(read, path):
    with memory_cap():
        try:
            read(path)
        except SetupError as error:
            return str(error)
    return "It was accepted."


if __name__ == "__main__":
    files = oversize.files(Path(sys.argv[1]))
    print(json.dumps([(name, cause, refusal(read, path)) for name, (read, path, cause) in files.items()]))
