"""What was deleted at its source is deleted here, even if the news of that comes first."""

from collections.abc import Sequence
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.ingest.effects import Deletion, ThreadDeletion
from memoryops.ingest.shaping import Event, line
from memoryops.memories import merges, removal, store
from memoryops.memories.models import Memory
from memoryops.platform.session import LOCK_ID, Prepared, id_array
from memoryops.search.visibility import MEMORIES_BY_IDS

# A memory that folds repeats goes with the last of them.
_DOOMED = Prepared(
    f"""SELECT m.id FROM {MEMORIES_BY_IDS}
        WHERE m.workspace_id = %(workspace_id)s AND m.deleted_because IS DISTINCT FROM 'source' AND (
            SELECT bool_and(
                EXISTS (SELECT FROM deleted_records d
                        WHERE d.workspace_id = %(workspace_id)s AND d.name = n.name OFFSET 0)
                OR EXISTS (SELECT FROM deleted_threads d
                           WHERE d.workspace_id = %(workspace_id)s AND d.thread = m.thread
                             AND starts_with(n.name, d.prefix) AND n.name <> ALL(d.spared)
                             AND (m.occurred_at <= d.until) IS NOT FALSE OFFSET 0))
            FROM record_names n WHERE n.memory_id = m.id AND NOT n.is_alias)"""
)


def lock(tx: Transaction, names: Sequence[str], thread: str | None = None) -> None:
    """Waits for others at work on these records, and for a deletion of their thread."""
    tx.execute(
        Prepared(
            f"""SELECT pg_advisory_xact_lock_shared({LOCK_ID.format("%(thread)s::text")}),
                       pg_advisory_xact_lock({LOCK_ID.format("name")})
                FROM unnest(%(names)s::text[]) name"""
        ),
        thread=thread and f"thread:{thread}",
        names=sorted(names),
    )


def delete_record(tx: Transaction, event: Event, deletion: Deletion) -> list[Memory]:
    name = event.name(deletion.record)
    lock(tx, [name])
    tx.execute(
        "INSERT INTO deleted_records VALUES (%(workspace_id)s, %(name)s) ON CONFLICT DO NOTHING", name=name
    )
    named = "SELECT memory_id FROM record_names WHERE workspace_id = %(workspace_id)s AND name = %(name)s"
    return apply(tx, tx.column(named, name=name))


def delete_thread(tx: Transaction, event: Event, deletion: ThreadDeletion) -> list[Memory]:
    thread = line(deletion.thread)
    tx.lock(f"thread:{thread}")
    tx.execute(
        """INSERT INTO deleted_threads
           VALUES (%(workspace_id)s, %(thread)s, %(prefix)s, %(spared)s, %(until)s)""",
        thread=thread,
        prefix=event.name(deletion.prefix),
        spared=[event.name(record) for record in deletion.spared],
        until=deletion.until,
    )
    members = tx.column(
        """SELECT m.id FROM namespaces n, LATERAL (
               SELECT id FROM memories WHERE workspace_id = n.workspace_id AND namespace = n.name
                 AND thread = %(thread)s AND kind = 'event' OFFSET 0) m
           WHERE n.workspace_id = %(workspace_id)s""",
        thread=thread,
    )
    if not deletion.prefix:
        facts = """SELECT id FROM memories WHERE workspace_id = %(workspace_id)s AND kind = 'fact'
              AND thread = %(thread)s"""
        ids = tx.column(facts, thread=thread)
        store.lock(tx, ids)
        removal.soft_delete(tx, ids, "source")
    return apply(tx, members)


def apply(tx: Transaction, ids: Sequence[UUID]) -> list[Memory]:
    """Deletes those of these memories whose records have been deleted, and returns them."""
    doomed = tx.column(_DOOMED, ids=id_array(ids))
    if not doomed:
        return []
    memories = store.lock_and_load(tx, doomed, store.ANY_STATE)
    removal.soft_delete(tx, doomed, "source")
    merges.dissolve_clusters_of(tx, doomed)
    return memories
