"""What a backup holds. It is a zip file, whose other entries have their paths in the data folder."""

from datetime import datetime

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
