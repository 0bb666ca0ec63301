"""The erasure itself. A preview does all of it, and then takes it back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, model_validator

from memoryops.core.caller import Caller
from memoryops.core.fields import MAX_BATCH, Caption, Id, Label
from memoryops.core.operation import operation
from memoryops.core.policy import HELD
from memoryops.core.schema import Request
from memoryops.core.transaction import Transaction
from memoryops.erasure import events, lineage, receipts, records, residue
from memoryops.erasure.person import Person
from memoryops.erasure.receipts import Counts, Outcome, Receipt
from memoryops.erasure.residue import Residue
from memoryops.ingest import forgetting
from memoryops.ledger.entries import Subject
from memoryops.memories import erased, store
from memoryops.memories.models import Memory
from memoryops.platform.canonical import sha256_of_text
from memoryops.platform.errors import Conflict, NotFound
from memoryops.platform.ids import new_id
from memoryops.search.opensearch import sync
from memoryops.search.visibility import MEMORIES_BY_IDS

MOST_AT_ONCE = 1000


class Erasure(Request):
    memory_ids: Annotated[list[Id], Field(max_length=MAX_BATCH)] = Field(
        [], description="Records of any kind."
    )
    user_id: Label | None = None
    actor: Label | None = Field(None, description="Any of a person's names, addresses or account ids.")
    legal_basis: Caption = Field(description="It stays in the receipt, so it should name nobody.")
    dry_run: bool = False

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.memory_ids or self.user_id or self.actor):
            raise ValueError("memory_ids, user_id or actor: one is required")
        return self


@operation("erasure.erase", "DELETE", role="admin", write_lock="exclusive")
def erase(tx: Transaction, caller: Caller, request: Erasure) -> Receipt:
    """Erase for good all that any of the fields name, with all that was made from it."""
    person = Person.find(tx, request.user_id, request.actor)
    wanted = [*lineage.with_members(tx, _existing(tx, request.memory_ids)), *person.memories(tx)]
    is_last = len(wanted) <= MOST_AT_ONCE
    # The person's entities hold the names that the next call needs.
    now = wanted if is_last else [each for each in wanted[:MOST_AT_ONCE] if each not in person.entities]
    memories = store.lock_and_load(tx, lineage.with_all_made_from(tx, now), store.ANY_STATE)
    reached = {*wanted, *(memory.id for memory in memories)}
    held = tx.column(f"SELECT id FROM {MEMORIES_BY_IDS} WHERE {HELD} ORDER BY id", ids=list(reached))
    if held and not request.dry_run:
        raise Conflict(
            f"A legal hold blocks this erasure, so nothing was erased. It is on {len(held):,} memories:"
            f" {', '.join(map(str, held[:5]))}. A dry run lists them all."
        )
    with _taken_back(tx) if request.dry_run else nullcontext():
        outcome = _erase(tx, caller, request, memories, person, is_last=is_last)
    diff = request.model_dump(include={"legal_basis", "dry_run"}) | {"memories": len(memories)}
    tx.subject = Subject("erasure", outcome.id, diff=diff)
    if request.dry_run:
        return Receipt(**dict(outcome), dry_run=True, blocked_by=held, also_known_as=sorted(person.names))
    return receipts.issue(tx, outcome)


def _erase(
    tx: Transaction,
    caller: Caller,
    request: Erasure,
    memories: Sequence[Memory],
    person: Person,
    *,
    is_last: bool,
) -> Outcome:
    terms, own_events = residue.terms_of(tx, memories, person), forgetting.mark_own_words(tx, memories)
    counts = records.delete(tx, memories)
    counts["raw_events"] = forgetting.empty(tx, own_events)
    has_job = False
    # Only then, since sifting takes from memories the name by which the next call would find them.
    if is_last:
        person.forget(tx)
    if own_events or (is_last and person.names):
        sifted, has_job = events.sift_all(tx)
        counts.update(sifted, spooled_deliveries=events.sift_deliveries(tx, dry_run=request.dry_run))
    cleared, is_all = Residue(tx, memories, person, terms).clear(own_events)
    if memories or counts["memories_redacted"]:
        # OpenSearch keeps a deleted document's terms until a merge, so the whole index is replaced.
        sync.start_rebuild(tx)
    return Outcome(
        id=new_id(),
        workspace_id=tx.workspace_id,
        legal_basis=request.legal_basis,
        requested_by=caller.actor,
        erased_at=tx.now,
        user_id_hash=request.user_id and sha256_of_text(request.user_id),
        actor_hash=request.actor and sha256_of_text(request.actor),
        memory_ids=[memory.id for memory in memories],
        hashes={str(memory.id): sha256_of_text(memory.content) for memory in memories},
        counts=Counts(**counts + cleared),
        complete=is_last and is_all,
        continues_as_jobs=has_job or sync.is_rebuilding(tx),
    )


def _existing(tx: Transaction, ids: list[UUID]) -> set[UUID]:
    """One that was erased before is no error, so that a request can be sent again."""
    found = {memory.id for memory in store.load(tx, ids, store.ANY_STATE)}
    absent = {erased.of_record(each) for each in ids if each not in found}
    if absent - erased.among(tx, absent).keys():
        raise NotFound("memory among memory_ids")
    return found


class _Rehearsed(Exception):
    pass


@contextmanager
def _taken_back(tx: Transaction) -> Iterator[None]:
    with suppress(_Rehearsed), tx.attempt():
        yield
        raise _Rehearsed
    tx.outbox.clear()
