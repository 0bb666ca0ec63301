"""The signed receipt of an erasure. It has ids, hashes and counts, and no content."""

from datetime import datetime
from uuid import UUID

from psycopg.types.json import Json
from pydantic import Field

from memoryops.core.caller import Caller
from memoryops.core.operation import operation
from memoryops.core.paging import NEWEST_FIRST, Page, PageRequest, fetch_page
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.ledger.statements import Signed, public_key, sign


class Counts(Reply):
    memories: int = Field(0, description="Of every kind.")
    versions: int = 0
    passages: int = 0
    assets: int = 0
    documents: int = 0
    raw_events: int = 0
    raw_events_redacted: int = Field(0, description="Others' events that carried the words or the person.")
    memories_redacted: int = 0
    members_restored: int = Field(0, description="Others' memories that were part of an erased merge.")
    spooled_deliveries: int = 0
    traces: int = 0
    ledger_details: int = 0
    idempotent_replies: int = 0
    dead_letters: int = 0


class Outcome(Reply):
    id: UUID
    workspace_id: UUID
    legal_basis: str
    requested_by: str
    erased_at: datetime
    user_id_hash: str | None
    actor_hash: str | None
    memory_ids: list[UUID]
    hashes: dict[str, str] = Field(description="By memory id, the SHA-256 of its content.")
    counts: Counts
    complete: bool = Field(
        description="False if there was too much for one call. Send the same request again."
    )
    continues_as_jobs: bool = Field(description="It is done when the workspace's `pending_jobs` is 0.")


class Receipt(Outcome):
    dry_run: bool = False
    statement: dict[str, object] | None = Field(
        None, description="What the signature covers: the fields above."
    )
    signature: str | None = Field(None, description=Signed.model_fields["signature"].description)
    public_key: str | None = None
    blocked_by: list[UUID] = Field([], description="In a preview: the memories under a legal hold.")
    also_known_as: list[str] = Field([], description="In a preview: all the names that count as the actor's.")


def issue(tx: Transaction, outcome: Outcome) -> Receipt:
    signed = sign(tx.services.signer, "erasure", **outcome.model_dump())
    proof = signed.model_dump() | {"public_key": public_key(tx.services.signer)}
    tx.insert("erasures", {"id": outcome.id, "workspace_id": tx.workspace_id, "receipt": Json(proof)})
    return Receipt(**dict(outcome), **proof)


@operation("erasure.list", "SEARCH", role="admin")
def list_receipts(tx: Transaction, caller: Caller, request: PageRequest) -> Page[Receipt]:
    """List the receipts of past erasures."""
    query = "SELECT * FROM erasures WHERE workspace_id = %(workspace_id)s"
    rows, cursor = fetch_page(tx, request, NEWEST_FIRST, query)
    receipts = [Receipt(**row["receipt"], **row["receipt"]["statement"]) for row in rows]
    return Page[Receipt](items=receipts, next_cursor=cursor)
