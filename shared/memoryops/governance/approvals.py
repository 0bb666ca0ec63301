"""What governance a write would get, and approvals to send a class of data to a cloud model."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from memoryops.core.caller import Caller, Reach
from memoryops.core.fields import Caption, Id, Moment, Namespace, SourceLabel
from memoryops.core.operation import Audited, operation
from memoryops.core.paging import NEWEST_FIRST, Page, PageRequest, fetch_page
from memoryops.core.policy import DataClass, Governance
from memoryops.core.schema import Reply, Request, check_expiry
from memoryops.core.transaction import Transaction
from memoryops.ingest.integrations import find_receiver
from memoryops.ledger.entries import Subject
from memoryops.memories.governing import for_new
from memoryops.pipeline.outbox import ensure_job
from memoryops.platform.errors import NotFound
from memoryops.platform.ids import new_id


class BuildRequest(Request):
    source: SourceLabel | None = Field(None, description="An integration's.")
    namespace: Namespace | None = Field(None, description="The default is the integration's, or `default`.")
    governance: Governance | None = Field(None, description="What the write itself would state.")


class Built(Reply):
    namespace: str
    governance: Governance | None


class NewApproval(Request):
    data_class: DataClass
    provider: Literal["bedrock", "openai", "anthropic", "ollama"] | None = Field(
        None, description="Null is any."
    )
    reason: Caption | None = None
    expires_at: Moment | None = None


class CloudApproval(Reply):
    id: UUID
    data_class: str
    provider: str | None
    reason: str | None
    approved_by: str
    approved_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None = None


class ApprovalRequest(Request):
    approval_id: Id


@operation("governance.build", "RETRIEVE", role="reader")
def build(tx: Transaction, caller: Caller, request: BuildRequest) -> Built:
    """Show the governance that a record from this source would get, if it were stored now."""
    receiver = find_receiver(tx, request.source) if request.source else None
    wanted = request.namespace or (receiver.namespace if receiver else None)
    namespace = caller.confine(Reach(wanted)).namespace
    return Built(namespace=namespace, governance=for_new(tx, namespace, request.source, request.governance))


@operation("approval.create", "ADD", role="admin")
def create(tx: Transaction, caller: Caller, request: NewApproval) -> Audited[CloudApproval]:
    """Let strict mode send a regulated class of data to a cloud model. What was held back then goes."""
    check_expiry(request.expires_at, tx.now)
    terms = request.model_dump(exclude={"workspace_id"})
    approval = CloudApproval(id=new_id(), approved_by=caller.actor, approved_at=tx.now, **terms)
    tx.insert("approvals", dict(approval))
    ensure_job(tx, "reindex", "bulk")
    subject = Subject("approval", approval.id, diff=approval.model_dump(mode="json", include=set(terms)))
    return approval, subject


@operation("approval.list", "SEARCH", role="admin")
def list_approvals(tx: Transaction, request: PageRequest) -> Page[CloudApproval]:
    """List the approvals, revoked and expired ones included."""
    query = "SELECT * FROM approvals WHERE workspace_id = %(workspace_id)s"
    rows, cursor = fetch_page(tx, request, NEWEST_FIRST, query)
    return Page[CloudApproval](items=[CloudApproval(**row) for row in rows], next_cursor=cursor)


@operation("approval.revoke", "DELETE", role="admin")
def revoke(tx: Transaction, request: ApprovalRequest) -> Audited[None]:
    """Revoke an approval. Its record stays."""
    if not tx.execute(
        """UPDATE approvals SET revoked_at = coalesce(revoked_at, %(now)s)
           WHERE workspace_id = %(workspace_id)s AND id = %(id)s""",
        id=request.approval_id,
    ):
        raise NotFound("approval")
    return None, Subject("approval", request.approval_id)
