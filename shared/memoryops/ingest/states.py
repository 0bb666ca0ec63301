"""Turns what an event says of a ticket into claims, and its accounts into people."""

from collections.abc import Iterator, Mapping, Sequence
from uuid import UUID

from memoryops.core.caller import NamespacedReach
from memoryops.core.redaction import redact
from memoryops.core.transaction import Transaction
from memoryops.ingest import deletions
from memoryops.ingest.effects import ERASED, Account, State
from memoryops.ingest.shaping import Event, line
from memoryops.knowledge import evidence, people
from memoryops.knowledge.fact_store import FactStore
from memoryops.knowledge.timeline import Claim, Effect
from memoryops.knowledge.topics import Topic
from memoryops.memories.models import Memory
from memoryops.platform.ids import new_id
from memoryops.platform.session import Prepared

_MOST_VALUES = 50


def lock(tx: Transaction, event: Event, state: State) -> None:
    """Before the event's records are locked, as everyone else does."""
    _topic(event, state).lock(tx)
    deletions.lock(tx, [f"state:{line(state.subject)}"], line(state.thread) or None)


def record(tx: Transaction, by: str, event: Event, state: State, told_in: Sequence[Memory]) -> None:
    is_deleted = state.thread and tx.first(
        Prepared(
            """SELECT prefix FROM deleted_threads
               WHERE workspace_id = %(workspace_id)s AND thread = %(thread)s AND prefix = %(whole)s LIMIT 1"""
        ),
        thread=line(state.thread),
        whole=event.name(""),
    )
    if not is_deleted and (claims := list(_claims(event, state, told_in))):
        FactStore(tx, _topic(event, state), by, event.priority).record(claims)


def meet(tx: Transaction, event: Event, account: Account) -> None:
    names = list(filter(None, map(_fitted, account.names)))
    if names and (account_id := line(account.id)):
        people.meet(
            tx, event.namespace, people.Person(event.source, account_id, names, line(account.email)), event.id
        )


def _topic(event: Event, state: State) -> Topic:
    return Topic(NamespacedReach(event.namespace, repo=line(state.repo) or None), line(state.subject))


def _claims(event: Event, state: State, told_in: Sequence[Memory]) -> Iterator[Claim]:
    statements: dict[Effect, Mapping[str, Sequence[str]]] = {
        "replaces": state.whole,
        "adds": state.added,
        "removes": state.removed,
    }
    for effect, predicates in statements.items():
        for predicate, given in predicates.items():
            values = list(dict.fromkeys(filter(None, map(_fitted, given))))[:_MOST_VALUES]
            # Nothing comes before an opening, so it has nothing to end.
            none: list[str | None] = [None] if effect == "replaces" and not state.is_opening else []
            statement_id = new_id()
            for value in values or none:
                cited, excerpt = _citation(told_in, value) if value else ([], None)
                yield Claim(
                    id=new_id(),
                    statement_id=statement_id,
                    predicate=predicate,
                    object=value,
                    effect=effect,
                    valid_from=state.at or event.received_at,
                    is_opening=state.is_opening,
                    evidence=cited,
                    excerpt=excerpt,
                    source=event.source,
                    thread=line(state.thread) or None,
                    event_id=event.id,
                )


def _citation(told_in: Sequence[Memory], value: str) -> tuple[list[UUID], str | None]:
    """The event's memory, and its line that names the value if one does."""
    for memory in told_in:
        for each in memory.content[:2000].splitlines():
            if evidence.holds(each, value):
                return [memory.id], each[:300]
    return [memory.id for memory in told_in[:1]], None


def _fitted(value: str) -> str:
    return "" if value == ERASED else redact(line(value))
