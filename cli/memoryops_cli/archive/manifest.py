"""An archive's manifest, which names and hashes every other file."""

from datetime import datetime
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints

from memoryops.governance.audit import Proof

FILE = "manifest.json"
RECORDS = "records.jsonl"
HISTORY = "history.sqlite"
FORMAT = "memoryops-archive"
VERSION = 1


def _inside(name: str) -> str:
    if PurePosixPath(name).is_absolute() or {"", ".", ".."} & set(name.split("/")):
        raise ValueError("must be a path inside the archive")
    return name


FileName = Annotated[
    str, StringConstraints(pattern=r"^[A-Za-z0-9_./-]+$", max_length=255), AfterValidator(_inside)
]


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal["memoryops-archive"] = "memoryops-archive"
    version: Literal[1] = 1
    exported_by: str
    exported_at: datetime
    workspace_id: UUID
    name: str
    config: dict[str, Any]
    counts: dict[str, int]
    """Of the records' lines, by type."""
    ledger: Proof
    files: dict[FileName, str]
    """The SHA-256 of each."""
