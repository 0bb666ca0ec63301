"""Storage that stays up when the database does not."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Protocol

from memoryops.platform.errors import Unavailable


class Blobs(Protocol):
    """Keys are ours, never a user's text. Every method raises Unavailable if the store cannot be reached."""

    def put(self, key: str, data: bytes) -> None:
        """Durable when it returns."""

    def get(self, key: str) -> bytes | None: ...

    def delete(self, key: str) -> None:
        """Deleting what is absent is no error."""

    def keys(self, folder: str) -> Iterator[str]:
        """Every key below `folder/`."""


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self._root = root

    def put(self, key: str, data: bytes) -> None:
        with reachable():
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self._root / key).parent.mkdir(parents=True, exist_ok=True)
            write_private(self._root / key, data)

    def get(self, key: str) -> bytes | None:
        with reachable():
            try:
                return (self._root / key).read_bytes()
            except FileNotFoundError:
                return None

    def delete(self, key: str) -> None:
        with reachable():
            (self._root / key).unlink(missing_ok=True)

    def keys(self, folder: str) -> Iterator[str]:
        with reachable():
            files = sorted(path for path in (self._root / folder).rglob("[!.]*") if path.is_file())
        return (file.relative_to(self._root).as_posix() for file in files)


def write_private(file: Path, data: bytes, *, replace: bool = True) -> None:
    with private_file(file, replace=replace) as output:
        output.write(data)


@contextmanager
def private_file(file: Path, *, replace: bool = True) -> Iterator[IO[bytes]]:
    """Readable by its owner alone, and after a crash either whole or absent."""
    descriptor, partial = tempfile.mkstemp(prefix=".", dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as output:
            yield output
            output.flush()
            os.fsync(descriptor)
        (os.replace if replace else os.link)(partial, file)
    finally:
        Path(partial).unlink(missing_ok=True)
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


@contextmanager
def reachable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable("The blob store is not available.") from error
