"""Restoring deleted memories."""

from collections.abc import Sequence

from memoryops.core.caller import Caller
from memoryops.core.operation import Audited, operation
from memoryops.core.transaction import Transaction
from memoryops.documents.upkeep import revive_with_documents
from memoryops.domain.kinds import DELETABLE_KINDS, Kind
from memoryops.domain.visibility import Visibility
from memoryops.memories import removal, store
from memoryops.memories.models import Memory, MemoryRequest
from memoryops.platform.errors import Conflict


@operation("memory.restore", "UPDATE", role="writer", bucket="memory")
def restore(tx: Transaction, caller: Caller, request: MemoryRequest) -> Audited[Memory]:
    """Bring back a deleted, pruned or merged memory. A live one is left as it is."""
    removal.lock_with_predecessors(tx, [request.id])
    memory = store.get(tx, request.id, Visibility(caller.reach, drafts=True, deleted=None))
    store.check_changeable(caller, memory, restorable_kinds(memory))
    if needs_restoring(tx, memory):
        restore_all(tx, [memory])
        memory = store.get(tx, memory.id, store.ANY_STATE)
    return memory, memory.as_subject()


def restorable_kinds(memory: Memory) -> list[Kind]:
    """Whatever went with its namespace can come back."""
    return [memory.kind] if memory.deleted_because == "namespace" else DELETABLE_KINDS


def restore_all(tx: Transaction, memories: Sequence[Memory]) -> None:
    removal.restore(tx, [each.id for each in memories if each.kind in DELETABLE_KINDS])
    if parts := [each.id for each in memories if each.kind not in DELETABLE_KINDS]:
        revive_with_documents(tx, parts, ["namespace"])


def needs_restoring(tx: Transaction, memory: Memory) -> bool:
    if memory.deleted_because == "source":
        raise Conflict("This memory's record was deleted at its source, so it cannot be restored.")
    return memory.deleted_at is not None or memory.has_expired(tx.now)
