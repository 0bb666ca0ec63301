"""Anchors: a signed statement of an asset's hashes, kept where it outlasts a change to the record."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from memoryops.core.caller import Caller
from memoryops.core.operation import Audited, operation
from memoryops.core.paging import NEWEST_FIRST, Page, PageRequest, fetch_page
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.governance import audit
from memoryops.ledger import keys
from memoryops.ledger.heads import link_of
from memoryops.ledger.statements import Signed, public_key, sign
from memoryops.memories import assets
from memoryops.memories.assets import Asset, AssetRead, AssetRequest
from memoryops.platform.errors import Conflict, InvalidRequest
from memoryops.platform.ids import new_id
from memoryops.platform.services import Services

FOLDER = "anchors"

Target = Literal["local", "s3", "audit_bundle"]

_MOST_BUNDLED = 1000


class NewAnchor(AssetRequest):
    target: Target = "local"


class AnchorsRequest(PageRequest, AssetRead):
    pass


class AnchorProof(Signed):
    public_key: str


class Anchor(Reply):
    id: UUID
    asset_version: int
    target: Target
    location: str | None = Field(description="Where a copy of the proof is, outside the database.")
    proof: AnchorProof
    anchored_at: datetime


@operation("anchor.create", "ADD", role="admin")
def create(tx: Transaction, caller: Caller, request: NewAnchor, services: Services) -> Audited[Anchor]:
    """Anchor a verified asset: in this installation, under S3 Object Lock, or as a bundle for an auditor."""
    target, anchor_id = request.target, new_id()
    asset, subject = assets.lock_intact(tx, caller, request)
    if target == "s3" and not services.vault.has_object_lock:
        raise InvalidRequest("target: s3 needs a deployment on AWS, which has a bucket under Object Lock")
    if asset.verification_status == "unverified":
        raise Conflict("This asset is unverified. Verify it first, with a POST to its /status.")
    signed = sign(
        services.signer,
        "anchor",
        workspace_id=tx.workspace_id,
        **asset.model_dump(include={"ual", "asset_version", "content_hash", "metadata_hash"}),
        anchored_at=tx.now,
        **(_trail(tx, services, asset) if target == "audit_bundle" else {}),
    )
    proof = AnchorProof(**dict(signed), public_key=public_key(services.signer))
    location = None
    if target == ("s3" if services.vault.has_object_lock else "local"):
        folder = f"{FOLDER}/{tx.workspace_id}"
        location = services.vault.put(folder, f"{anchor_id}.json", proof.model_dump_json().encode())
    anchor = Anchor(
        id=anchor_id,
        asset_version=asset.asset_version,
        target=target,
        location=location,
        proof=proof,
        anchored_at=tx.now,
    )
    tx.insert("anchors", {"memory_id": asset.memory_id} | dict(anchor))
    assets.advance(tx, asset, "anchored")
    return anchor, subject


@operation("anchor.list", "SEARCH", role="reader")
def list_anchors(tx: Transaction, caller: Caller, request: AnchorsRequest) -> Audited[Page[Anchor]]:
    """List an asset's anchors. Only an admin sees audit bundles, which hold ledger entries."""
    asset, subject = assets.find(tx, caller, request)
    rows, cursor = fetch_page(
        tx,
        request,
        NEWEST_FIRST,
        """SELECT * FROM anchors WHERE memory_id = %(id)s AND (asset_version = %(version)s) IS NOT FALSE
             AND (%(is_admin)s OR target <> 'audit_bundle')""",
        id=asset.memory_id,
        version=request.version,
        is_admin=caller.has_role("admin"),
    )
    return Page[Anchor](items=[Anchor(**row) for row in rows], next_cursor=cursor), subject


def _trail(tx: Transaction, services: Services, asset: Asset) -> dict[str, Any]:
    """The latest entries that touched the record, without their personal details."""
    head = link_of(audit.seal(tx, services))
    entries = tx.rows(
        f"""SELECT seq, actor, action, error, occurred_at, hash, versions -> %(id)s::text AS version
            FROM ledger_entries WHERE id = ANY(ARRAY({keys.ABOUT})) AND seq + 0 <= %(head)s
            ORDER BY seq + 0 DESC LIMIT {_MOST_BUNDLED}""",
        id=str(asset.memory_id),
        about=[asset.memory_id],
        head=head.seq,
    )
    return {"entries": entries[::-1], "ledger_head": head._asdict()}
