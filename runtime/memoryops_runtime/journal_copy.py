"""A laptop's journal is in its data folder, with a copy outside, since a restore replaces that folder."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from memoryops.ledger import journal
from memoryops.platform import telemetry
from memoryops.platform.blobs import FolderBlobs
from memoryops.platform.errors import Unavailable
from memoryops.platform.settings import Settings


class CopiedBlobs(FolderBlobs):
    def __init__(self, root: Path, copy: Path) -> None:
        super().__init__(root)
        self._copy = FolderBlobs(copy)

    def put(self, key: str, data: bytes) -> None:
        super().put(key, data)
        try:
            self._copy.put(key, data)
        except Unavailable as error:
            telemetry.log_failure("The journal could not be copied to journal_dir", error)


def folder_of_copy(settings: Settings, signing_key: bytes) -> Path:
    """An installation and all that are restored from it have one key, and so one copy."""
    return settings.journal_dir / hashlib.sha256(signing_key).hexdigest()[:16]


def gather(into: Path, roots: Iterable[Path]) -> int:
    """Adds the entries that other blob folders have. Returns how many were new."""
    target, added = FolderBlobs(into), 0
    for source in map(FolderBlobs, roots):
        for key in source.keys(journal.FOLDER):
            if target.get(key) is None and (entry := source.get(key)):
                target.put(key, entry)
                added += 1
    return added
