"""Assets: a record's hashes under a lasting name, so that anyone can check it later."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from psycopg.types.json import Json
from pydantic import Field
from pydantic_core import from_json

from memoryops.core.caller import Caller
from memoryops.core.operation import Audited, operation
from memoryops.core.policy import PurposeRequest
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.domain.refs import MemoryId, NameOrRef
from memoryops.domain.visibility import Visibility
from memoryops.memories import store
from memoryops.memories.models import UAL_PREFIX, Memory, VerificationStatus
from memoryops.platform.canonical import canonical, sha256_of, sha256_of_text
from memoryops.platform.errors import Conflict, NotFound

_DESCRIBED = {
    "kind",
    "namespace",
    "scope",
    "source",
    "source_ref",
    "url",
    "actor",
    "thread",
    "occurred_at",
    "tags",
}
_ON_HITS = {"asset_version", "content_hash", "metadata_hash", "verification_status"}


class Wrap(Request):
    memory_id: MemoryId = Field(description="An approved record of any kind.")


class AssetRequest(Request):
    ual: NameOrRef = Field(description="Or its memory's id or ref.")
    version: Annotated[int, Field(ge=1, lt=2**31)] | None = Field(
        None, description="The default is the newest."
    )


class AssetRead(AssetRequest, PurposeRequest):
    pass


class StatusChange(AssetRequest):
    verification_status: Literal["verified"] = Field("verified", description="An anchor makes it `anchored`.")


class AssetStatus(Reply):
    ual: str
    asset_version: int
    content_hash: str
    metadata_hash: str
    verification_status: VerificationStatus
    is_intact: bool = Field(description="What is stored still gives both hashes.")
    is_current: bool = Field(description="The record has not changed since this version.")


class Asset(AssetStatus):
    memory_id: UUID
    memory_version: int
    newest_version: int
    content: str
    metadata: dict[str, Any]
    created_at: datetime


@operation("asset.create", "ADD", role="writer")
def create(tx: Transaction, caller: Caller, request: Wrap) -> Audited[Asset]:
    """Wrap a record as it now is. One that has changed since it was last wrapped gets the next version."""
    memory = store.get(tx, request.memory_id, Visibility(caller.reach, superseded=True), for_update=True)
    caller.check_may_change(memory.scope.agent_id, memory.scope.user_id)
    if memory.ual is None:
        metadata = _metadata(memory)
        tx.execute(
            """INSERT INTO assets
               SELECT %(workspace_id)s, %(id)s, coalesce(max(asset_version), 0) + 1, %(version)s,
                      %(metadata)s, %(content_hash)s, %(metadata_hash)s, 'unverified', %(now)s
               FROM assets WHERE memory_id = %(id)s""",
            id=memory.id,
            version=memory.version,
            metadata=Json(metadata),
            content_hash=sha256_of_text(memory.content),
            metadata_hash=sha256_of(metadata),
        )
    asset = _load(tx, memory, None)
    _show_on_hits(tx, asset)
    subject = memory.as_subject({"asset_version": asset.asset_version})
    return asset.model_copy(update={"is_current": True}), subject


@operation("asset.get", "RETRIEVE", role="reader")
def get(tx: Transaction, caller: Caller, request: AssetRead) -> Audited[Asset]:
    """Get a version of an asset, with all that its hashes cover."""
    return find(tx, caller, request)


@operation("asset.status", "RETRIEVE", role="reader")
def status(tx: Transaction, caller: Caller, request: AssetRead) -> Audited[AssetStatus]:
    """Hash an asset again, and say where it stands."""
    asset, subject = find(tx, caller, request)
    return AssetStatus(**dict(asset)), subject


@operation("asset.verify", "UPDATE", role="writer")
def verify(tx: Transaction, caller: Caller, request: StatusChange) -> Audited[AssetStatus]:
    """Hash an asset again, and mark it verified if both hashes hold."""
    asset, subject = lock_intact(tx, caller, request)
    if asset.verification_status == "unverified":
        asset = advance(tx, asset, "verified")
    return AssetStatus(**dict(asset)), subject


def find(
    tx: Transaction, caller: Caller, request: AssetRequest, *, for_update: bool = False
) -> Audited[Asset]:
    try:
        memory_id = UUID(request.ual.removeprefix(UAL_PREFIX))
        memory = store.get(tx, memory_id, Visibility(caller.reach, superseded=True), for_update=for_update)
    except (ValueError, NotFound):
        raise NotFound("asset") from None
    if for_update:
        caller.check_may_change(memory.scope.agent_id, memory.scope.user_id)
    asset = _load(tx, memory, request.version)
    return asset, memory.as_subject({"asset_version": asset.asset_version})


def lock_intact(tx: Transaction, caller: Caller, request: AssetRequest) -> Audited[Asset]:
    asset, subject = find(tx, caller, request, for_update=True)
    if not asset.is_intact:
        raise Conflict("What is stored no longer gives this asset's hashes.")
    return asset, subject


def advance(tx: Transaction, asset: Asset, to: VerificationStatus) -> Asset:
    tx.execute(
        """UPDATE assets SET verification_status = %(to)s
           WHERE memory_id = %(id)s AND asset_version = %(version)s""",
        to=to,
        id=asset.memory_id,
        version=asset.asset_version,
    )
    advanced = asset.model_copy(update={"verification_status": to})
    if asset.is_current:
        _show_on_hits(tx, advanced)
    return advanced


def _metadata(memory: Memory) -> dict[str, Any]:
    # Of our own records it may hold ids, which an import can change.
    own = memory.metadata if memory.traits.has_foreign_metadata else {}
    return dict(from_json(canonical(memory.model_dump(include=_DESCRIBED) | {"metadata": own})))


def _load(tx: Transaction, memory: Memory, version: int | None) -> Asset:
    row = tx.first(
        """SELECT *, (SELECT max(asset_version) FROM assets WHERE memory_id = %(id)s) AS newest_version,
                  (SELECT content FROM memory_versions WHERE memory_id = %(id)s AND version = memory_version)
           FROM assets WHERE memory_id = %(id)s AND (asset_version = %(version)s) IS NOT FALSE
           ORDER BY asset_version DESC LIMIT 1""",
        id=memory.id,
        version=version,
    )
    if row is None:
        raise NotFound("asset")
    is_current = row["asset_version"] == memory.asset_version
    content = memory.content if is_current else row["content"] or memory.content
    hashes = sha256_of_text(content), sha256_of(row["metadata"])
    return Asset(
        **row | {"content": content},
        ual=f"{UAL_PREFIX}{memory.id}",
        is_intact=hashes == (row["content_hash"], row["metadata_hash"]),
        is_current=is_current,
    )


def _show_on_hits(tx: Transaction, asset: Asset) -> None:
    store.update(tx, asset.memory_id, asset=asset.model_dump(include=_ON_HITS))
