"""Editing and deleting memories."""

from typing import Annotated, Any, Self

from pydantic import Field, StringConstraints, model_validator

from memoryops.core.caller import Caller
from memoryops.core.fields import Content, Share, Tags
from memoryops.core.operation import operation
from memoryops.core.transaction import Transaction
from memoryops.memories import store
from memoryops.memories.models import Memory, MemoryRequest
from memoryops.platform.errors import Conflict
from memoryops.search.visibility import PLAIN_KINDS, Visibility

_EDITABLE = ("content", "tags", "pinned", "importance_score")


class GuardedRequest(MemoryRequest):
    if_match: Annotated[str, StringConstraints(pattern=r'^(\*|[0-9]+|(W/)?"[0-9]+")$')] | None = Field(
        None, description="The `version` that was read. If the memory has moved on, the answer is 409."
    )


class Edit(GuardedRequest):
    content: Content | None = None
    tags: Tags | None = None
    pinned: bool | None = None
    importance_score: Share | None = None

    @property
    def changes(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _EDITABLE if name in self.model_fields_set}

    @model_validator(mode="after")
    def _has_values(self) -> Self:
        if not self.changes:
            raise ValueError(f"give at least one of {', '.join(_EDITABLE)}")
        for name, value in self.changes.items():
            if value is None:
                raise ValueError(f"{name}: must not be null")
        return self


@operation("memory.edit", "UPDATE", role="writer", bucket="memory")
def edit(tx: Transaction, caller: Caller, request: Edit) -> Memory:
    """Edit a memory. The version before is kept; an edit that changes nothing makes none."""
    memory = _lock(tx, caller, request)
    wanted = request.changes
    if request.importance_score is not None:
        wanted["importance_overridden"] = True
    changes = {name: value for name, value in wanted.items() if value != getattr(memory, name)}
    if changes:
        # Pinned and overridden memories do not decay.
        if request.pinned or request.importance_score is not None:
            changes["decay_score"] = wanted.get("importance_score", memory.importance_score)
        memory = store.revise(tx, memory, changes, by=caller.actor)
    tx.subject = memory.as_subject({"changed": [name for name in _EDITABLE if name in changes]})
    return memory


@operation("memory.delete", "DELETE", role="writer", bucket="memory")
def delete(tx: Transaction, caller: Caller, request: GuardedRequest) -> None:
    """Soft-delete a memory: no read returns it any more, and its row is kept."""
    predecessors = "SELECT id FROM memories WHERE workspace_id = %(workspace_id)s AND superseded_by = %(id)s"
    store.lock(tx, [request.id, *tx.column(predecessors, id=request.id)])
    memory = _lock(tx, caller, request)
    store.soft_delete(tx, memory)
    tx.subject = memory.as_subject()


def _lock(tx: Transaction, caller: Caller, request: GuardedRequest) -> Memory:
    memory = store.get(
        tx, request.id, Visibility(caller.reach, drafts=True, superseded=True), for_update=True
    )
    caller.check_may_change(memory.scope.agent_id, memory.scope.user_id)
    if memory.kind not in PLAIN_KINDS:
        raise Conflict(f"A memory of kind {memory.kind} cannot be changed here.")
    if request.if_match is not None and request.if_match.strip('W/"') not in ("*", str(memory.version)):
        raise Conflict(f"The memory is now at version {memory.version}. Read it again before changing it.")
    return memory
