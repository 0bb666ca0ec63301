"""Write-once storage outside the database, for what must outlast tampering with it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from memoryops.platform.blobs import reachable, write_private


class Vault(Protocol):
    """Names are ours, never a user's text. Every method raises Unavailable if it cannot be reached."""

    has_object_lock: bool

    def put(self, folder: str, name: str, data: bytes) -> str:
        """Returns where it is kept. What a name was first given is what it keeps."""

    def first(self, folder: str, after: str = "") -> bytes | None:
        """What is kept under the first name that sorts after this one."""


class FolderVault:
    has_object_lock = False

    def __init__(self, root: Path) -> None:
        self._root = root

    def put(self, folder: str, name: str, data: bytes) -> str:
        with reachable():
            self._root.mkdir(mode=0o700, exist_ok=True)
            (self._root / folder).mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                write_private(self._root / folder / name, data, replace=False)
        return f"{self._root.name}/{folder}/{name}"

    def first(self, folder: str, after: str = "") -> bytes | None:
        with reachable(), suppress(FileNotFoundError), os.scandir(self._root / folder) as files:
            names = (file.name for file in files if file.name > after and file.name[0] != ".")
            if name := min(names, default=None):
                return (self._root / folder / name).read_bytes()
        return None
