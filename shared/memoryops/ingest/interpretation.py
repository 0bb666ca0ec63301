"""Reads raw events, and carries out what they mean."""

from uuid import UUID

from memoryops.core import strict_json
from memoryops.core.audit import Audit
from memoryops.core.caller import Caller, Origin
from memoryops.core.transaction import Transaction
from memoryops.ingest import deletions, reactions, states
from memoryops.ingest.activities import Remembering
from memoryops.ingest.directory import Directory
from memoryops.ingest.effects import (
    Account,
    Activity,
    Deletion,
    Effect,
    Naming,
    Reaction,
    State,
    ThreadDeletion,
    Undeletion,
)
from memoryops.ingest.intake import Intake
from memoryops.ingest.payload import Json
from memoryops.ingest.reading import Reading
from memoryops.ingest.shaping import Event
from memoryops.ingest.source import PRIVATE_BACKFILL
from memoryops.ledger.entries import Subject
from memoryops.memories import erased
from memoryops.memories.models import Memory, versions_of
from memoryops.pipeline.runner import Job
from memoryops.platform.session import LOCK, Prepared, Row, ours
from memoryops.workspaces.integrations import find_receiver, rules_of
from memoryops.workspaces.store import keyless_caller

# For a row of `raw_events`: its namespace was deleted after it was last sent.
_IS_OUTRUN = """EXISTS (
    SELECT FROM namespaces n WHERE n.workspace_id = raw_events.workspace_id
      AND n.emptied_at >= greatest(received_at, (SELECT resent_at FROM event_outcomes WHERE event_id = id))
      AND n.name = coalesce(raw_events.namespace, (
          SELECT i.namespace FROM integrations i
          WHERE i.workspace_id = raw_events.workspace_id AND i.source = raw_events.source)))"""


def interpret_event(tx: Transaction, job: Job) -> None:
    _interpret_all(tx, job, is_replayed=False)


def reinterpret_event(tx: Transaction, job: Job) -> None:
    _interpret_all(tx, job, is_replayed=True)


def is_remembered(tx: Transaction, event_id: UUID) -> bool:
    query = (
        "SELECT remembered FROM event_outcomes WHERE event_id = %(id)s AND workspace_id = %(workspace_id)s"
    )
    return tx.column(Prepared(query), id=event_id) == [True]


def _interpret_all(tx: Transaction, job: Job, *, is_replayed: bool) -> None:
    # All that follows looks rows up by their keys, and planning would take longer than that.
    tx.execute("SET LOCAL plan_cache_mode = force_generic_plan")
    if job.further_targets:
        # Two groups could lock the same records in opposite orders.
        tx.lock("events in groups")
    for event_id in (job.target_id, *job.further_targets):
        row = tx.first(
            Prepared(
                f"""SELECT id, source, event_type, payload, received_at, namespace, ({LOCK}),
                           {erased.ANY} AS has_marks, {_IS_OUTRUN} AS is_outrun
                    FROM raw_events WHERE id = %(id)s AND {ours("raw_events")}"""
            ),
            id=event_id,
            lock=f"event:{event_id}",
        )
        if row is None:  # A memory from an archive cites events that are not here.
            continue
        door = "backfill" if row["namespace"] else "webhook"
        caller = keyless_caller(tx, f"{door}:{row['source']}", Origin(str(job.id)))
        row["is_remembered"] = is_remembered(tx, row["id"])
        if caller is None or (row["is_remembered"] and not is_replayed):
            continue
        had_effect = _interpret(tx, caller, row, is_replayed=is_replayed)
        # One that its namespace's deletion overtook stays unread, in case the namespace is restored.
        if not row["is_outrun"]:
            tx.execute(
                Prepared(
                    """INSERT INTO event_outcomes AS o VALUES (%(id)s, %(workspace_id)s, %(remembered)s)
                       ON CONFLICT (event_id) DO UPDATE
                       SET remembered = o.remembered OR excluded.remembered"""
                ),
                id=row["id"],
                remembered=had_effect,
            )


def _interpret(tx: Transaction, caller: Caller, row: Row, *, is_replayed: bool) -> bool:
    """Whether it had any effect."""
    receiver = find_receiver(tx, row["source"])
    namespace = row["namespace"] or (receiver and receiver.namespace)
    if not namespace:
        return False
    reading = Reading.of(tx, row, namespace, is_replayed=is_replayed)
    event, payload = reading.event, _payload(reading, row)
    rules = rules_of(receiver, private=row["event_type"] == PRIVATE_BACKFILL)
    effects = _effects(reading, row, payload, Intake(tx, event.source, namespace, rules))
    # People are met only in events that matter otherwise.
    if all(isinstance(effect, Account) for effect in effects):
        return False
    stated = [effect for effect in effects if isinstance(effect, State)]
    for state in stated:
        states.lock(tx, event, state)
    told: list[Memory] = []
    buried: list[Activity] = []
    for effect in effects:
        audit = Audit(
            tx.services, caller, "event.interpret", "ADD" if isinstance(effect, Activity) else "DELETE"
        )
        if memories := _carry_out(tx, caller, event, effect):
            told += memories
            tx.subject = Subject("event", event.id, versions_of(memories), namespace)
            audit.record(tx)
        elif isinstance(effect, Activity):
            buried.append(effect)
    for state in stated:
        states.record(tx, caller.actor, event, state, told[:2])
    if buried:
        # Another wording of what was erased, which no mark knew yet.
        reading.learn_erased_words(payload, buried, erased.of_edits_to)
        reading.cut_down(payload)
    return True


def _effects(reading: Reading, row: Row, payload: Json, intake: Intake) -> list[Effect]:
    """Those that are to be carried out now."""
    effects = reading.effects(intake.screen.trimmed(payload))
    removals = [effect for effect in effects if isinstance(effect, Deletion | ThreadDeletion)]
    if removals and all(isinstance(effect, Deletion | ThreadDeletion | Account) for effect in effects):
        reading.store({})  # It quotes what it deletes.
    if effects and (row["is_outrun"] or not intake.still_allows(row["event_type"], payload)):
        effects = [*removals]
    if row["is_remembered"]:
        # Done again out of their order, one could undo the other.
        return [
            effect for effect in effects if not isinstance(effect, Deletion | ThreadDeletion | Undeletion)
        ]
    return effects


def _payload(reading: Reading, row: Row) -> Json:
    payload = strict_json.parse_object(row["payload"])
    if not row["has_marks"]:
        return payload
    # Of a memory that came from an archive, and was erased before any of its events were here.
    reading.learn_erased_words(payload, reading.activities(payload), erased.of_source_record)
    return reading.cut_down(payload)


def _carry_out(tx: Transaction, caller: Caller, event: Event, effect: Effect) -> list[Memory]:
    match effect:
        case Activity():
            return list(filter(None, [Remembering(tx, caller, event, effect).run()]))
        case Deletion():
            return deletions.delete_record(tx, event.source, effect)
        case ThreadDeletion():
            return deletions.delete_thread(tx, event.source, effect)
        case Undeletion():
            deletions.undelete(tx, event.source, effect)
        case Reaction():
            reactions.react(tx, event, effect)
        case Account():
            states.meet(tx, event, effect)
        case Naming() if not event.is_backfill:
            Directory(tx, event.source, event.namespace).enter(effect)
    return []
