"""Creating, configuring and deleting a workspace."""

import hashlib
from datetime import datetime
from typing import Any, get_args
from uuid import UUID

from psycopg.types.json import Jsonb
from pydantic import Field

from memoryops.core.caller import Caller
from memoryops.core.config import Bucket, RateLimits, WorkspaceConfig, read_config
from memoryops.core.fields import Label
from memoryops.core.idempotency import SECRET_NOT_KEPT
from memoryops.core.operation import operation
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.pipeline.outbox import enqueue
from memoryops.platform.errors import Conflict, InvalidRequest
from memoryops.workspaces import integrations, keys
from memoryops.workspaces.store import live_workspace


class NewWorkspace(Request):
    name: Label
    config: WorkspaceConfig = Field(default_factory=WorkspaceConfig)
    # Stored replies belong to a workspace, and a repeat of this request has none yet.
    idempotency_key: Label | None = None


class CreatedWorkspace(Reply):
    workspace_id: UUID
    name: str
    api_key: str = Field(description="An admin key, shown only here.")


class Workspace(Reply):
    id: UUID
    workspace_id: UUID
    name: str
    config: WorkspaceConfig
    created_at: datetime


class ConfigChange(WorkspaceConfig, Request):
    """Only the fields given are changed, inside `rate_limits` and `importance_weights` too."""


class Deletion(Request):
    name: Label = Field(description="The workspace's name, repeated to confirm.")


@operation("workspace.create", "ADD", role="admin", bucket=None, reply_holds_key=True)
def create(tx: Transaction, caller: Caller, request: NewWorkspace) -> CreatedWorkspace:
    """Create a workspace and its first admin key."""
    config = request.config.model_dump(mode="json", exclude_unset=True)
    once = request.idempotency_key
    if not tx.execute(
        """INSERT INTO workspaces
           VALUES (%(workspace_id)s, %(name)s, %(config)s, %(model)s, %(once)s, %(now)s)
           ON CONFLICT DO NOTHING""",
        name=request.name,
        config=Jsonb(config),
        model=tx.services.embedder.model,
        once=once and hashlib.sha256(once.encode()).digest(),
    ):
        raise Conflict(SECRET_NOT_KEPT)
    first_key = keys.issue(tx, keys.NewKey(name="first key", role="admin"))
    tx.subject = Subject("workspace", tx.workspace_id, diff={"config": config, "key_id": str(first_key.id)})
    return CreatedWorkspace(workspace_id=tx.workspace_id, name=request.name, api_key=first_key.key)


@operation("workspace.get", "RETRIEVE", role="reader")
def get(tx: Transaction, caller: Caller, request: Request) -> Workspace:
    """Get the key's workspace, with the config in force."""
    tx.subject = Subject("workspace", tx.workspace_id)
    return _current(tx)


@operation("workspace.configure", "UPDATE", role="admin")
def configure(tx: Transaction, caller: Caller, request: ConfigChange) -> Workspace:
    """Change the workspace's config."""
    tx.lock("config")
    before = read_config(live_workspace(tx)["config"])
    change = request.model_dump(mode="json", exclude_unset=True, exclude={"workspace_id"})
    stored = _merged(before.model_dump(mode="json", exclude_unset=True), change)
    tx.execute(
        "UPDATE workspaces SET config = %(config)s WHERE workspace_id = %(workspace_id)s",
        config=Jsonb(stored),
    )
    old, new = before.model_dump(mode="json"), read_config(stored).model_dump(mode="json")
    diff = {name: {"from": old[name], "to": new[name]} for name in change if old[name] != new[name]}
    tx.subject = Subject("workspace", tx.workspace_id, diff=diff)
    return _current(tx)


@operation("workspace.delete", "DELETE", role="admin")
def delete(tx: Transaction, caller: Caller, request: Deletion) -> None:
    """Delete the workspace for good. Its keys and webhooks stop at once, and a job removes its data."""
    if request.name != live_workspace(tx)["name"]:
        raise InvalidRequest("name: is not this workspace's name")
    tx.execute("UPDATE workspaces SET deleted_at = %(now)s WHERE workspace_id = %(workspace_id)s")
    integrations.delete_all(tx)
    enqueue(tx, "purge_workspace", [None], "bulk")
    tx.subject = Subject("workspace", tx.workspace_id)


def _current(tx: Transaction) -> Workspace:
    row = live_workspace(tx)
    config = read_config(row["config"])
    factor = tx.services.settings.rate_limit_factor
    limits = RateLimits(**{bucket: config.rate_limits.limit(bucket, factor) for bucket in get_args(Bucket)})
    in_force = config.model_copy(update={"rate_limits": limits})
    return Workspace.model_validate(row | {"id": tx.workspace_id, "config": in_force})


def _merged(stored: dict[str, Any], change: dict[str, Any]) -> dict[str, Any]:
    return stored | {
        name: stored.get(name, {}) | value if isinstance(value, dict) else value
        for name, value in change.items()
    }
