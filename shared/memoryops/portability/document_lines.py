"""The lines of documents."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from memoryops.core.fields import Id, Moment, Namespace
from memoryops.documents.models import DocumentPath, Project, SaveType, Sha256
from memoryops.memories import erased
from memoryops.portability.line import Count, Line, Mark, Words
from memoryops.portability.memory_lines import OfMemory

# The path of a deleted document, once another has been renamed to the one that it had.
_DISPLACED = re.compile(r"/[0-9a-f-]{36}")


class Document(Line):
    table = "documents"
    shown = "(%(include_deleted)s OR t.deleted_at IS NULL)"
    # Another document at its path is a conflict, and not a reason to drop this one.
    on_conflict = "(id) DO NOTHING"
    at_once = 20

    id: Id
    namespace: Namespace
    project: Project
    path: DocumentPath
    version: Count
    held: Words | None
    held_by: str | None
    created_at: Moment
    updated_at: Moment
    deleted_at: Moment | None

    @field_validator("path", mode="wrap")
    @classmethod
    def _may_be_displaced(cls, path: object, check: Callable[[object], str]) -> str:
        return path if isinstance(path, str) and _DISPLACED.fullmatch(path) else check(path)

    @model_validator(mode="after")
    def _is_deleted_if_displaced(self) -> Self:
        if _DISPLACED.fullmatch(self.path) and self.deleted_at is None:
            raise ValueError("path: must be relative, unless the document is deleted")
        return self

    @property
    def marks(self) -> Iterator[Mark]:
        yield Mark(erased.of_record(self.id))
        yield Mark(erased.of_path(self.namespace, self.project, self.path), self.created_at)


class DocumentVersion(Line):
    table = "document_versions"
    order = ("document_id", "version")
    parents = {"document_id": Document}
    fits = "t.version <= (SELECT version FROM documents WHERE id = t.document_id)"
    at_once = 20

    id: Id
    document_id: Id
    version: Count
    content: Words
    sha256: str
    source_sha256: Sha256 | None = None
    title: Words | None
    save_type: SaveType
    saved_by: str
    saved_at: Moment


class DocumentRemoval(Line):
    table = "document_removals"
    order = ("namespace", "project", "path_sha256")

    namespace: Namespace
    project: Project
    path_sha256: Sha256
    removed_at: Moment


class Artifact(Line):
    table = "artifacts"
    order = ("version_id", "type")
    parents = {"version_id": DocumentVersion}
    at_once = 100

    version_id: Id
    type: Literal["summary", "outline"] = Field(alias="artifact_type")
    content: Words
    made_by: str
    created_at: Moment


class Chunk(OfMemory):
    table = "chunks"
    parents = OfMemory.parents | {"document_id": Document}

    document_id: Id
