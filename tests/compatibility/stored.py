"""A release's stored data: zips that hold the data, and in `facts.json` what the API said of it then."""

import subprocess
from pathlib import Path

from memoryops_runtime import downloads

STORED = Path(__file__).with_name("stored")
FACTS, DUMP, DATA_FOLDER, ARCHIVE, BACKUP = "facts.json", "database.sql", "data", "archive", "backup.zip"


def run_postgres_program(settings, name, *arguments):
    program = downloads.install_postgres(settings) / name
    done = subprocess.run([program, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def cut_to(then, now):
    """A reply without the fields that it did not have then, since a later version may add some."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: cut_to(then[name], now[name]) for name in then if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [cut_to(*pair) for pair in zip(then, now, strict=True)]
    return now
