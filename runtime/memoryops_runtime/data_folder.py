"""The folder that holds one local installation: its database, its secrets and its lock."""

import fcntl
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from memoryops.platform.blobs import write_private
from memoryops.platform.errors import SetupError


class FolderInUse(SetupError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"Another `memoryops serve` is using {path}. Stop it, or pass --data.")


@dataclass(frozen=True)
class DataFolder:
    path: Path

    def admin_token(self) -> str:
        return _kept_secret(self.path / "admin-token", lambda: secrets.token_urlsafe(32))

    def key(self, name: str) -> bytes:
        file = self.path / name
        try:
            key = bytes.fromhex(_kept_secret(file, lambda: secrets.token_hex(32)))
        except ValueError:
            key = b""
        if len(key) != 32:
            raise SetupError(
                f"{file} is damaged. Restore it; a new key cannot read what the old one protected."
            )
        return key


@contextmanager
def locked_data_folder(path: Path) -> Iterator[DataFolder]:
    """The lock is the kernel's, so it cannot outlive a crash."""
    try:
        if not path.exists():
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            (path / ".gitignore").write_text("*\n")
        lock = (path / "serve.lock").open("a")
    except OSError as error:
        raise SetupError(f"Cannot use {path} as the data folder: {error.strerror}.") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FolderInUse(path) from None
        yield DataFolder(path)


def _kept_secret(file: Path, generate: Callable[[], str]) -> str:
    if not file.exists():
        write_private(file, f"{generate()}\n".encode())
    return file.read_text().strip()
