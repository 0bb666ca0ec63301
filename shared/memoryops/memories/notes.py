"""Storing what an agent or a person wants remembered."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated
from uuid import UUID

from pydantic import Field, SkipValidation

from memoryops.core.caller import Caller, Reach
from memoryops.core.fields import MAX_BATCH, Caption, Content, Id, Metadata, Moment, Share, Source, Tags, Url
from memoryops.core.operation import operation
from memoryops.core.policy import Governance
from memoryops.core.schema import ErrorDetail, Reply, Request, check_expiry, validate
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.memories import governing, store
from memoryops.memories.models import Memory, NewMemory, ScopedRequest, Status, versions_of
from memoryops.memories.near_duplicates import NearDuplicate, find_near_duplicates, way_out
from memoryops.platform.errors import Conflict, MemoryOpsError, NotFound
from memoryops.platform.queue import Priority
from memoryops.search.visibility import MemoryType, Visibility

# A larger batch is a back-fill, and waits behind people's own writes.
_INTERACTIVE_BATCH = 20


class Note(ScopedRequest):
    content: Content
    memory_type: MemoryType = "episodic"
    importance_score: Share = 0.5
    tags: Tags = []
    actor: Caption | None = None
    thread: Caption | None = None
    occurred_at: Moment | None = Field(None, description="When it happened. The default is now.")
    source: Source = "api"
    source_ref: Caption | None = None
    url: Url | None = None
    metadata: Metadata = {}
    governance: Governance | None = Field(None, description="Its namespace's defaults fill in the rest.")
    expires_at: Moment | None = Field(None, description="From then on no read returns it.")
    supersedes: Id | None = Field(None, description="A memory of the same namespace that this one replaces.")
    check_duplicates: bool = True


class Advice(Reply):
    near_duplicates: list[NearDuplicate] = []
    advice: str | None = Field(None, description="What to do about the near-duplicates, if there are any.")
    duplicates_checked: bool = Field(
        False, description="False if the check was not asked for, or could not run in time."
    )


class StoredMemory(Advice, Memory):
    pass


class Batch(Request):
    # Validated one by one, so that a bad item fails alone.
    items: list[Annotated[Note, SkipValidation]] = Field(min_length=1, max_length=MAX_BATCH)


class StoredItem(Advice):
    id: UUID
    status: Status


class FailedItem(Reply):
    error: ErrorDetail


class BatchReply(Reply):
    items: list[StoredItem | FailedItem]


@operation("memory.create", "ADD", role="proposer", bucket="memory")
def create(tx: Transaction, caller: Caller, request: Note) -> StoredMemory:
    """Store a memory. It can be found by keyword as soon as this returns."""
    new = _admit(tx, caller, request, replaced=set())
    ((memory, advice),) = _store(tx, caller, [(request, new)], "interactive")
    tx.subject = memory.as_subject()
    # Read again, since the duplicate check also embeds it.
    return StoredMemory(**dict(store.get(tx, memory.id, Visibility(Reach(), drafts=True))), **dict(advice))


@operation("memory.batch", "ADD", role="proposer", bucket="memory")
def create_many(tx: Transaction, caller: Caller, request: Batch) -> BatchReply:
    """Store up to 500 memories. The answer has an id or an error for each, in order."""
    outcomes: dict[int, StoredItem | FailedItem] = {}
    notes: dict[int, Note] = {}
    admitted: dict[int, tuple[Note, NewMemory]] = {}
    replaced: set[UUID] = set()

    @contextmanager
    def failing_alone(position: int) -> Iterator[None]:
        try:
            yield
        except MemoryOpsError as error:
            outcomes[position] = FailedItem(error=ErrorDetail.of(error, caller.origin.request_id))

    for position, item in enumerate(request.items):
        with failing_alone(position):
            notes[position] = validate(Note, item)
    store.lock(tx, [note.supersedes for note in notes.values() if note.supersedes])
    for position, note in notes.items():
        with failing_alone(position):
            admitted[position] = note, _admit(tx, caller, note, replaced)
    priority: Priority = "interactive" if len(admitted) <= _INTERACTIVE_BATCH else "bulk"
    stored = _store(tx, caller, list(admitted.values()), priority)
    for position, (memory, advice) in zip(admitted, stored, strict=True):
        outcomes[position] = StoredItem(id=memory.id, status=memory.status, **dict(advice))
    tx.subject = Subject("memory", versions=versions_of([memory for memory, _ in stored]))
    return BatchReply(items=[outcomes[position] for position in sorted(outcomes)])


def add_all(tx: Transaction, caller: Caller, notes: Sequence[Note]) -> list[Memory]:
    """All or none, behind people's own writes."""
    replaced: set[UUID] = set()
    store.lock(tx, [note.supersedes for note in notes if note.supersedes])
    admitted = [(note, _admit(tx, caller, note, replaced)) for note in notes]
    return [memory for memory, _ in _store(tx, caller, admitted, "bulk")]


def _admit(tx: Transaction, caller: Caller, note: Note, replaced: set[UUID]) -> NewMemory:
    """Everything that can refuse a note, before anything is written."""
    caller.check_workspace(note)
    place = caller.confine(note.reach)
    governing.check_hold(caller, None, note.governance)
    check_expiry(note.expires_at, tx.now)
    if note.supersedes is not None:
        caller.require("writer", "supersedes")
        within = Reach(place.namespace, caller.reach.agent_id, caller.reach.user_id)
        try:
            old = store.get(tx, note.supersedes, Visibility(within, superseded=True), for_update=True)
        except NotFound:
            raise NotFound("memory in this namespace for supersedes to replace") from None
        store.check_changeable(caller, old)
        if any(getattr(place, name) not in (None, value) for name, value in old.scope):
            raise Conflict("supersedes: a memory of a narrower or other scope cannot replace that one.")
        if old.id in replaced or store.is_any_superseded(tx, [old.id]):
            raise Conflict("supersedes: that memory has already been replaced.")
        replaced.add(old.id)
    return NewMemory(
        place=place,
        kind="note",
        status="approved" if caller.has_role("writer") else "draft",
        content=note.content,
        memory_type=note.memory_type,
        importance_score=note.importance_score,
        tags=note.tags,
        actor=note.actor,
        thread=note.thread,
        occurred_at=note.occurred_at or tx.now,
        source=note.source,
        source_ref=note.source_ref,
        url=note.url,
        metadata=note.metadata,
        expires_at=note.expires_at,
        governance=note.governance,
    )


def _store(
    tx: Transaction, caller: Caller, admitted: Sequence[tuple[Note, NewMemory]], priority: Priority
) -> list[tuple[Memory, Advice]]:
    memories = store.add(tx, [new for _, new in admitted], by=caller.actor, priority=priority)
    pairs = [(note, memory) for (note, _), memory in zip(admitted, memories, strict=True)]
    for note, memory in pairs:
        if note.supersedes is not None:
            store.update(tx, note.supersedes, superseded_by=memory.id, superseded_at=memory.occurred_at)
    found = find_near_duplicates(tx, [memory for note, memory in pairs if note.check_duplicates])
    return [(memory, _advice(memory, found.get(memory.id))) for memory in memories]


def _advice(memory: Memory, near: list[NearDuplicate] | None) -> Advice:
    if not near:
        return Advice(duplicates_checked=near is not None)
    return Advice(near_duplicates=near, advice=way_out(memory, near[0]), duplicates_checked=True)
