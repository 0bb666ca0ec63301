"""Deleting a namespace. Its memories are soft-deleted, in batches."""

from uuid import UUID

from pydantic import Field

from memoryops.core.caller import Caller
from memoryops.core.fields import DEFAULT_NAMESPACE
from memoryops.core.operation import operation
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.memories import namespaces, removal
from memoryops.memories.namespaces import NamespaceRequest
from memoryops.pipeline.outbox import ensure_job
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform.errors import Conflict

BATCH = 5000

_THIS = "workspace_id = %(workspace_id)s AND namespace = %(name)s AND deleted_at IS NULL"


class NamespaceDeletion(NamespaceRequest):
    force: bool = Field(False, description="Also delete what it holds. It needs the admin role.")


class DeletedNamespace(Reply):
    name: str
    deleted: int = Field(description="How many memories of any kind went with it.")
    continues_as_jobs: bool


@operation("namespace.delete", "DELETE", role="writer")
def delete(tx: Transaction, caller: Caller, request: NamespaceDeletion) -> DeletedNamespace:
    """Delete a namespace. Its memories can be restored until they are purged, and bring it back."""
    name = request.name
    if name == DEFAULT_NAMESPACE:
        raise Conflict("The default namespace cannot be deleted.")
    if request.force:
        caller.require("admin", "force")
    caller.check_may_change(agent_id=None, user_id=None)
    namespaces.find(tx, caller, name)
    # Waits for the writes that are under way.
    tx.execute(
        "SELECT FROM namespaces WHERE workspace_id = %(workspace_id)s AND name = %(name)s FOR UPDATE",
        name=name,
    )
    held = tx.one(
        f"""SELECT (SELECT count(*) FROM memories WHERE {_THIS}) AS memories,
                   (SELECT count(*) FROM documents WHERE {_THIS}) AS documents""",
        name=name,
    )
    if any(held.values()) and not request.force:
        raise Conflict(f"The namespace {name} is not empty. Add force=true to delete what it holds too.")
    tx.execute(
        f"""WITH documents AS (UPDATE documents SET deleted_at = %(now)s, held = NULL WHERE {_THIS})
            UPDATE namespaces
            SET deleted_at = greatest(%(now)s, (SELECT max(updated_at) FROM memories WHERE {_THIS}))
            WHERE workspace_id = %(workspace_id)s AND name = %(name)s""",
        name=name,
    )
    continues = len(_delete_some(tx)) == BATCH
    if continues:
        ensure_job(tx, "empty_namespaces", "interactive")
    tx.subject = Subject("namespace", namespace=name, diff={"force": request.force, **held})
    return DeletedNamespace(name=name, deleted=held["memories"], continues_as_jobs=continues)


def empty_namespaces(tx: Transaction, job: Job) -> Continue | None:
    return Continue() if len(_delete_some(tx)) == BATCH else None


def _delete_some(tx: Transaction) -> list[UUID]:
    """What was written or restored after its namespace's deletion stays."""
    ids = tx.column(
        """SELECT m.id FROM namespaces n JOIN memories m ON m.workspace_id = n.workspace_id
             AND m.namespace = n.name
           WHERE n.workspace_id = %(workspace_id)s AND m.deleted_at IS NULL AND m.updated_at <= n.deleted_at
           ORDER BY m.id LIMIT %(batch)s FOR NO KEY UPDATE OF m""",
        batch=BATCH,
    )
    removal.soft_delete(tx, ids, "namespace")
    return ids
