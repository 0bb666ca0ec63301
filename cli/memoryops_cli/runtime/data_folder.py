"""The folder that holds one local installation: its database, its secrets and its lock."""

import fcntl
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from memoryops.platform.errors import SetupError


@dataclass(frozen=True)
class DataFolder:
    path: Path

    @property
    def admin_token_file(self) -> Path:
        return self.path / "admin-token"

    @property
    def metrics_file(self) -> Path:
        return self.path / "metrics.jsonl"

    def admin_token(self) -> str:
        return _kept_secret(self.admin_token_file, lambda: secrets.token_urlsafe(32))

    def encryption_key(self) -> bytes:
        file = self.path / "encryption-key"
        try:
            key = bytes.fromhex(_kept_secret(file, lambda: secrets.token_hex(32)))
        except ValueError:
            key = b""
        if len(key) != 32:
            raise SetupError(f"{file} is damaged. Restore it, or delete it and add each integration again.")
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
            raise SetupError(f"Another `memoryops serve` is using {path}. Stop it, or pass --data.") from None
        yield DataFolder(path)


def write_private(file: Path, text: str) -> None:
    """Readable by its owner alone, and after a crash either whole or absent."""
    partial = file.with_name(f"{file.name}.partial")
    with open(partial, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as output:
        output.write(text)
        output.flush()
        os.fsync(output.fileno())
    partial.replace(file)


def _kept_secret(file: Path, generate: Callable[[], str]) -> str:
    if not file.exists():
        write_private(file, generate() + "\n")
    return file.read_text().strip()
