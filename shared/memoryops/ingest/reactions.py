"""A reaction makes no memory. It raises the importance of its message, whichever of the two comes first."""

from memoryops.core.transaction import Transaction
from memoryops.ingest import deletions
from memoryops.ingest.shaping import Event, line
from memoryops.memories import store
from memoryops.platform.queries import Query
from memoryops.platform.session import Result
from memoryops.sources.effects import Reaction

_EACH, _AT_MOST = 0.02, 0.10

_MARKS = Query(
    "reactions_to_record",
    """SELECT is_present FROM reactions
       WHERE workspace_id = %(workspace_id)s AND namespace = %(namespace)s AND record = %(record)s""",
)


def react(tx: Transaction, event: Event, reaction: Reaction) -> None:
    record = event.name(reaction.record)
    deletions.lock(tx, [record])
    tx.execute(
        """INSERT INTO reactions AS r
           VALUES (%(workspace_id)s, %(namespace)s, %(record)s, %(mark)s, %(is_present)s, %(at)s)
           ON CONFLICT (workspace_id, namespace, record, mark) DO UPDATE
           SET is_present = excluded.is_present, at = excluded.at
           WHERE (excluded.at, r.is_present) > (r.at, excluded.is_present)""",
        namespace=event.namespace,
        record=record,
        mark=line(reaction.mark),
        is_present=reaction.is_present,
        at=reaction.at or event.received_at,
    )
    apply(tx, event.namespace, record, look_up(tx, event.namespace, record))


def look_up(tx: Transaction, namespace: str, record: str) -> Result:
    return tx.send(_MARKS, namespace=namespace, record=record)


def apply(tx: Transaction, namespace: str, record: str, looked_up: Result) -> None:
    """Sets the importance of a record's memory from its reactions."""
    if not (marks := looked_up.column):
        return
    for row in tx.rows(
        """SELECT m.id, m.importance_score, m.decay_score, r.importance
           FROM record_names n JOIN source_records r USING (memory_id) JOIN memories m ON m.id = memory_id
           WHERE n.workspace_id = %(workspace_id)s AND n.name = %(record)s AND m.namespace = %(namespace)s
             AND NOT m.importance_overridden FOR NO KEY UPDATE OF m""",
        namespace=namespace,
        record=record,
    ):
        importance = round(min(row["importance"] + min(_EACH * sum(marks), _AT_MOST), 1), 6)
        left = row["decay_score"] / row["importance_score"] if row["importance_score"] else 1
        store.update(tx, row["id"], importance_score=importance, decay_score=importance * left)
