"""Issuing, listing and revoking API keys."""

from datetime import datetime
from functools import partial
from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from memoryops.core.caller import Role
from memoryops.core.fields import Id, Label, Moment, Namespace
from memoryops.core.operation import Audited, operation
from memoryops.core.paging import NEWEST_FIRST, Page, PageRequest, fetch_page
from memoryops.core.schema import Reply, Request, check_expiry
from memoryops.core.transaction import Transaction
from memoryops.ledger import journal
from memoryops.ledger.entries import Subject
from memoryops.platform.errors import NotFound
from memoryops.platform.ids import new_id
from memoryops.platform.services import Services
from memoryops.workspaces import credentials
from memoryops.workspaces.store import live_workspace


class NewKey(Request):
    name: Label
    role: Role = "writer"
    namespace: Namespace | None = Field(None, description="Binds the key to this namespace.")
    agent_id: Label | None = Field(None, description="Binds the key to this agent.")
    user_id: Label | None = Field(None, description="Binds the key to this user.")
    expires_at: Moment | None = None

    @model_validator(mode="after")
    def _admins_are_not_bound(self) -> Self:
        if self.role == "admin" and (self.namespace or self.agent_id or self.user_id):
            raise ValueError("role: an admin key cannot be bound, since it could issue itself an unbound one")
        return self


class Key(Reply):
    id: UUID
    name: str
    prefix: str
    role: Role
    namespace: str | None
    agent_id: str | None
    user_id: str | None
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None = Field(None, description="To the minute.")
    revoked: bool = False


class IssuedKey(Key):
    key: str = Field(description="Shown only here.")


class KeyRequest(Request):
    key_id: Id


@operation("key.create", "ADD", role="admin", reply_holds_key=True)
def create(tx: Transaction, request: NewKey) -> Audited[IssuedKey]:
    """Issue an API key. The admin token may also do this, to replace a lost admin key."""
    live_workspace(tx)
    check_expiry(request.expires_at, tx.now)
    issued = issue(tx, request)
    granted = request.model_dump(mode="json", exclude={"workspace_id"}, exclude_none=True)
    return issued, Subject("key", issued.id, diff=granted)


def issue(tx: Transaction, request: NewKey) -> IssuedKey:
    key = credentials.generate(tx.workspace_id)
    row = request.model_dump(exclude={"workspace_id"}) | {
        "id": new_id(),
        "prefix": credentials.prefix(key),
        "lookup": credentials.lookup(key),
        "secret_hash": credentials.hash_key(key),
        "created_at": tx.now,
    }
    tx.insert("api_keys", row)
    return IssuedKey.model_validate(row | {"key": key})


@operation("key.list", "SEARCH", role="admin")
def list_keys(tx: Transaction, request: PageRequest) -> Page[Key]:
    """List the workspace's keys, revoked ones included."""
    rows, cursor = fetch_page(
        tx,
        request,
        NEWEST_FIRST,
        "SELECT *, revoked_at IS NOT NULL AS revoked FROM api_keys WHERE workspace_id = %(workspace_id)s",
    )
    return Page[Key](items=[Key(**row) for row in rows], next_cursor=cursor)


@operation("key.revoke", "DELETE", role="admin")
def revoke(tx: Transaction, request: KeyRequest, services: Services) -> Audited[None]:
    """Revoke a key. It is refused from the next request on."""
    if not mark_revoked(tx, request.key_id, tx.now):
        raise NotFound("key")
    # After the commit, so that the key is revoked even while the journal cannot be reached.
    tx.after_commit.append(
        partial(
            journal.write, services, tx.workspace_id, "revocation", request.key_id, {"revoked_at": tx.now}
        )
    )
    return None, Subject("key", request.key_id)


def mark_revoked(tx: Transaction, key_id: UUID, at: datetime) -> bool:
    query = """UPDATE api_keys SET revoked_at = coalesce(revoked_at, %(at)s)
               WHERE workspace_id = %(workspace_id)s AND id = %(id)s"""
    return bool(tx.execute(query, id=key_id, at=at))
