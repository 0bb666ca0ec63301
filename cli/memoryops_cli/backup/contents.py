"""What a backup holds. It is a zip file, whose other entries have their paths in the data folder."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

FORMAT = 1

MANIFEST = "memoryops-backup.json"
DATABASE = "database.dump"
KEYS = ("encryption-key", "signing-key")
FILES = (*KEYS, "admin-token")
FOLDERS = ("vault", "blobs")


class Manifest(BaseModel):
    format: int
    version: str
    made_at: datetime
    data_dir: Path | None = None
    """Where it was made. That folder's journal may have later entries."""
