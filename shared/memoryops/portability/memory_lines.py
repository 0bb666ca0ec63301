"""The lines of memories, and of what hangs on any of them."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

from pydantic import ConfigDict, Field, model_validator

from memoryops.core.fields import Id, Metadata, Moment, Namespace, Share
from memoryops.core.policy import Defaults, Governance
from memoryops.core.schema import Input, validate
from memoryops.governance.anchors import AnchorProof, Target
from memoryops.knowledge.cognitive import CognitiveType
from memoryops.memories import erased
from memoryops.memories.entities import Entity
from memoryops.memories.links import Relation
from memoryops.memories.models import Cause, Status, VerificationStatus
from memoryops.platform.errors import InvalidRequest
from memoryops.portability.line import Count, Digest, Integer, Line, Mark, Words
from memoryops.search.visibility import Kind, MemoryType


class ErasureMark(Line):
    table = "erasure_marks"
    order = ("digest",)
    on_conflict = """(workspace_id, digest) DO UPDATE SET erased_at = excluded.erased_at
                     WHERE stored.erased_at < excluded.erased_at"""

    digest: Digest
    erased_at: Moment


class NamespaceLine(Line):
    table = "namespaces"
    order = ("name",)
    on_conflict = """(workspace_id, name) DO UPDATE SET
        created_at = least(stored.created_at, excluded.created_at),
        description = coalesce(stored.description, excluded.description),
        governance = coalesce(stored.governance, excluded.governance)
        WHERE stored.created_at > excluded.created_at
           OR stored.description IS NULL AND excluded.description IS NOT NULL
           OR stored.governance IS NULL AND excluded.governance IS NOT NULL"""

    name: Namespace
    description: Words | None
    governance: Defaults | None
    created_at: Moment
    deleted_at: Moment | None


class _Partial(Input):
    model_config = ConfigDict(extra="ignore")


class _Grounded(_Partial):
    confidence: Share
    evidence_excerpt: str | None = None
    cited: Count = 0


class _Fact(_Grounded):
    subject: str
    predicate: str
    object: str
    evidence_excerpt: str | None


class _Entity(_Grounded):
    name: str
    entity_type: str
    description: str | None
    same_person: list[Id] = []


class _Cognitive(_Grounded):
    type: CognitiveType


class _Event(_Partial):
    commit: str = ""


class _Chunk(_Partial):
    since_version: Count


# What the rest of the system reads from the metadata of its own records.
_METADATA: dict[Kind, type[_Partial]] = {
    "event": _Event,
    "fact": _Fact,
    "entity": _Entity,
    "cognitive": _Cognitive,
    "chunk": _Chunk,
}


class Hashes(Input):
    asset_version: Count
    content_hash: str
    metadata_hash: str
    verification_status: VerificationStatus


class MemoryLine(Line):
    table = "memories"
    shown = "(%(include_drafts)s OR t.status = 'approved') AND (%(include_deleted)s OR t.deleted_at IS NULL)"
    at_once = 100

    id: Id
    namespace: Namespace
    agent_id: str | None
    user_id: str | None
    repo: str | None
    memory_type: MemoryType
    kind: Kind
    status: Status
    content: Words = Field(min_length=1)
    summary: Words | None
    summary_by: str | None
    source: str
    source_ref: Words | None
    url: Words | None
    actor: Words | None
    thread: Words | None
    entities: list[Entity]
    tags: list[Words]
    metadata: Metadata
    governance: Governance | None
    asset: Hashes | None
    importance_score: Share
    importance_overridden: bool
    decay_score: Share
    pinned: bool
    version: Count
    edited_by: str
    source_events: list[Id]
    occurred_at: Moment
    created_at: Moment
    updated_at: Moment
    last_accessed_at: Moment | None
    superseded_at: Moment | None
    expires_at: Moment | None
    deleted_at: Moment | None
    deleted_because: Cause | None
    released: list[Id]
    kept_apart: bool
    extracted: bool
    access_count: Count
    feedback: Integer

    @model_validator(mode="after")
    def _has_the_metadata_of_its_kind(self) -> Self:
        try:
            validate(_METADATA.get(self.kind, _Partial), self.metadata)
        except InvalidRequest as error:
            raise ValueError(f"metadata.{error}") from None
        return self

    @property
    def marks(self) -> Iterator[Mark]:
        yield Mark(erased.of_record(self.id))
        if self.kind == "chunk":
            path = erased.of_path(self.namespace, self.metadata.get("project"), self.metadata.get("path"))
            yield Mark(path, self.created_at)
        if self.user_id:
            yield Mark(erased.of_user(self.user_id), self.created_at)
        named = {"fact": ("subject", "object"), "entity": ("name",)}.get(self.kind, ())
        for name in filter(None, [self.actor, *(self.metadata[each] for each in named)]):
            source = self.source if self.source_events else erased.NOTES
            yield from (Mark(mark, self.created_at) for mark in erased.of_anyone_called(source, name))


class OfMemory(Line):
    order: ClassVar[tuple[str, ...]] = ("memory_id",)
    parents = {"memory_id": MemoryLine}

    memory_id: Id


class Succession(Line):
    """Apart from its memory, since the successor may come pages later."""

    table = "memories"
    parents = {"id": MemoryLine, "superseded_by": MemoryLine}
    shown = "t.superseded_by IS NOT NULL"

    id: Id
    superseded_by: Id


class Version(OfMemory):
    table = "memory_versions"
    order = ("memory_id", "version")
    fits = "t.version < (SELECT version FROM memories WHERE id = t.memory_id)"
    at_once = 100

    version: Count
    content: Words
    tags: list[Words]
    importance_score: Share
    pinned: bool
    edited_by: str
    edited_at: Moment
    replaced_at: Moment


class Link(Line):
    table = "links"
    parents = {"source_id": MemoryLine, "target_id": MemoryLine}

    id: Id
    source_id: Id
    relation: Relation
    target_id: Id
    created_by: str
    created_at: Moment
    resolved_at: Moment | None
    resolved_by: str | None
    kept_id: Id | None


class Review(OfMemory):
    table = "reviews"
    fits = "(SELECT status <> 'draft' FROM memories WHERE id = t.memory_id)"

    reviewed_by: str
    reviewed_at: Moment
    reason: Words | None
    forced: bool


class Asset(OfMemory, Hashes):
    table = "assets"
    order = ("memory_id", "asset_version")
    fits = "t.memory_version <= (SELECT version FROM memories WHERE id = t.memory_id)"
    at_once = 100

    memory_version: Count
    metadata: dict[str, Any]
    created_at: Moment


class Anchor(OfMemory):
    table = "anchors"
    order = ("memory_id", "id")
    fits = "EXISTS (SELECT FROM assets WHERE (memory_id, asset_version) = (t.memory_id, t.asset_version))"
    at_once = 20

    id: Id
    asset_version: Count
    target: Target
    location: str | None
    proof: AnchorProof
    anchored_at: Moment
