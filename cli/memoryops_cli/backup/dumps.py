"""pg_dump and pg_restore, over pipes."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from memoryops.platform.database import connect
from memoryops.platform.errors import SetupError
from memoryops.schema.logins import ensure_role


def dump(programs: Path, url: str, output: IO[bytes]) -> None:
    """One snapshot, which holds up no reader or writer."""
    with _running(programs / "pg_dump", url, "--format=custom", "--compress=zstd") as process:
        assert process.stdout is not None
        shutil.copyfileobj(process.stdout, output)


def load(programs: Path, url: str, dumped: IO[bytes]) -> None:
    """Into an empty database, wholly or not at all."""
    with connect(url) as connection:
        if connection.execute("SELECT FROM pg_tables WHERE schemaname = 'public'").rowcount:
            raise SetupError("The database of MEMORYOPS_DATABASE_URL is not empty. Restore into a new one.")
        ensure_role(connection)
    options = ("--single-transaction", "--no-owner", "--no-comments")
    with _running(programs / "pg_restore", url, *options) as process:
        assert process.stdin is not None
        with suppress(BrokenPipeError), process.stdin:  # Its own complaint says more.
            shutil.copyfileobj(dumped, process.stdin)


@contextmanager
def _running(program: Path, url: str, *options: str) -> Iterator[subprocess.Popen[bytes]]:
    address = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    # Any user of the machine can read a command line.
    password = {"PGPASSWORD": address.pop("password")} if "password" in address else {}
    with tempfile.TemporaryFile() as complaints:
        with subprocess.Popen(
            [program, "--no-password", f"--dbname={make_conninfo(**address)}", *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
            env=os.environ | password,
        ) as process:
            yield process
        if process.returncode:
            complaints.seek(0)
            cause = complaints.readline().decode(errors="replace").strip()
            raise SetupError(cause or f"{program.name} was stopped.")
