"""Making one memory of several, and taking it apart again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, Field

from memoryops.core.caller import Caller, NamespacedReach
from memoryops.core.fields import MAX_TAGS, Content
from memoryops.core.operation import Audited, operation
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.domain.refs import MemoryId
from memoryops.domain.visibility import Visibility
from memoryops.ledger.entries import Subject
from memoryops.memories import governing, links, removal, store
from memoryops.memories.models import Memory, MemoryRequest, NewMemory, versions_of
from memoryops.platform.errors import Conflict, EvidenceCheckFailed, NotFound
from memoryops.platform.queue import Priority

MAX_MEMBERS = 100
SCOPES_TO_GENERALIZE = 3
CLUSTERING = "lifecycle:clustering"
"""Who makes the merges that nobody asked for."""


def _each_once(ids: list[UUID]) -> list[UUID]:
    if len(set(ids)) < len(ids):
        raise ValueError("must name each memory once")
    return ids


class Merge(Request):
    source_ids: Annotated[
        list[MemoryId], Field(min_length=2, max_length=MAX_MEMBERS), AfterValidator(_each_once)
    ]
    content: Content


class Generalization(Request):
    source_ids: Annotated[
        list[MemoryId], Field(min_length=1, max_length=MAX_MEMBERS), AfterValidator(_each_once)
    ]
    content: Content


class Unmerged(Reply):
    restored: list[UUID]


@operation("memory.merge", "ADD", role="writer", bucket="memory")
def merge(tx: Transaction, caller: Caller, request: Merge) -> Audited[Memory]:
    """Replace memories of one namespace and scope with one semantic memory."""
    members = _sources(tx, caller, request.source_ids)
    for member in members:
        store.check_changeable(caller, member)
    if len({scope_of(member) for member in members}) > 1:
        raise Conflict(
            "source_ids: these are of different scopes. Only /v1/memory/generalize crosses scopes."
        )
    merged = absorb(tx, members, request.content, by=caller.actor, priority="interactive")
    return merged, replace(merged.as_subject(), versions=versions_of([merged, *members]))


@operation("memory.generalize", "ADD", role="writer", bucket="memory")
def generalize(tx: Transaction, caller: Caller, request: Generalization) -> Audited[Memory]:
    """Make an unscoped semantic memory from memories of three distinct scopes, which stay."""
    caller.check_may_change(agent_id=None, user_id=None)
    sources = _sources(tx, caller, request.source_ids)
    if any(not source.traits.is_plain for source in sources):
        raise Conflict("source_ids: only events, notes and merges can be generalized.")
    scopes = {scope for source in sources if any(scope := scope_of(source))}
    if len(scopes) < SCOPES_TO_GENERALIZE:
        raise EvidenceCheckFailed(
            f"source_ids: these have {len(scopes)} distinct scopes, and it takes {SCOPES_TO_GENERALIZE}."
        )
    # Everyone will see it, so it takes nothing that is one scope's own.
    new = NewMemory(
        place=NamespacedReach(sources[0].namespace),
        kind="merge",
        memory_type="semantic",
        content=request.content,
        source="merge",
        importance_score=max(source.importance_score for source in sources),
        occurred_at=tx.now,
        tags=[tag for tag in sources[0].tags if all(tag in source.tags for source in sources)],
        governance=governing.inherited(tx, request.source_ids),
    )
    (general,) = store.add(tx, [new], by=caller.actor, priority="interactive")
    links.add(tx, general.id, "derived_from", request.source_ids, by=caller.actor)
    return general, replace(general.as_subject(), versions=versions_of([general, *sources]))


@operation("memory.unmerge", "UPDATE", role="writer", bucket="memory")
def unmerge(tx: Transaction, caller: Caller, request: MemoryRequest) -> Audited[Unmerged]:
    """Undo a merge: delete it and restore its members, which clustering then leaves apart."""
    members = links.targets_of(tx, request.id, "merged_from")
    removal.lock_with_predecessors(tx, [request.id, *members])
    merged = store.get(tx, request.id, Visibility(caller.reach, superseded=True))
    store.check_changeable(caller, merged)
    if not members:
        raise Conflict("This memory is not a merge of others.")
    restored = take_apart(tx, merged.id, members)
    subject = Subject("memory", merged.id, versions_of([merged, *restored]), merged.namespace)
    return Unmerged(restored=[memory.id for memory in restored]), subject


def absorb(
    tx: Transaction, members: Sequence[Memory], content: str, *, by: str, priority: Priority
) -> Memory:
    """Of members that the caller has locked. The merge has what they have in common, and all their labels."""

    def shared(name: str) -> str | None:
        values = {getattr(member, name) for member in members}
        return values.pop() if len(values) == 1 else None

    expiries = [member.expires_at for member in members if member.expires_at]
    new = NewMemory(
        place=members[0].place,
        kind="merge",
        memory_type="semantic",
        content=content,
        source=shared("source") or "merge",
        importance_score=max(member.importance_score for member in members),
        # A cluster repeats one statement. A person's merge may say what only its last member knew.
        occurred_at=(min if by == CLUSTERING else max)(member.occurred_at for member in members),
        url=shared("url"),
        actor=shared("actor"),
        thread=shared("thread"),
        expires_at=max(expiries) if len(expiries) == len(members) else None,
        pinned=any(member.pinned for member in members),
        entities=[entity for member in members for entity in member.stated_entities],
        tags=list(dict.fromkeys(tag for member in members for tag in member.tags))[:MAX_TAGS],
        metadata={"merged_from": [str(member.id) for member in members]},
        source_events=list(dict.fromkeys(event for member in members for event in member.source_events)),
        governance=governing.inherited(tx, [member.id for member in members]),
    )
    (merged,) = store.add(tx, [new], by=by, priority=priority)
    links.add(tx, merged.id, "merged_from", (member.id for member in members), by=by)
    removal.soft_delete(tx, [member.id for member in members], "merged")
    return merged


def scope_of(memory: Memory) -> tuple[str | None, ...]:
    scope = memory.scope
    return scope.agent_id, scope.user_id, scope.repo and scope.repo.lower()


def audience_of(memory: Memory) -> object:
    """Memories are put together unasked only if the same reads may see them."""
    block = memory.governance
    return scope_of(memory), block and (set(block.purposes), block.jurisdiction, block.data_class)


def take_apart(tx: Transaction, merged: UUID, members: Sequence[UUID]) -> list[Memory]:
    removal.soft_delete(tx, [merged], "request")
    absorbed = (each for each in store.load(tx, members, store.ANY_STATE) if each.deleted_because == "merged")
    return removal.restore(tx, [memory.id for memory in absorbed])


def _sources(tx: Transaction, caller: Caller, ids: Sequence[UUID]) -> list[Memory]:
    sources = store.lock_and_load(tx, ids, Visibility(caller.reach, superseded=True))
    if len(sources) < len(ids):
        raise NotFound("memory among source_ids")
    if store.is_any_superseded(tx, ids):
        raise Conflict("source_ids: one of these has been superseded.")
    if len({source.namespace for source in sources}) > 1:
        raise Conflict("source_ids: these are in different namespaces.")
    return sources
