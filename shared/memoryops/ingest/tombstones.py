"""What stands in for a memory that is gone for good, so that its record does not make it again."""

from collections.abc import Sequence
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.ingest.shaping import Event
from memoryops.platform.session import Prepared
from memoryops.search.visibility import MEMORIES_BY_IDS

_DIGEST = "sha256(convert_to({} || ' ' || {}, 'UTF8'))"


def raise_for(tx: Transaction, ids: Sequence[UUID]) -> None:
    """Not for the name that repeats share: the next repeat is news."""
    tx.execute(
        f"""INSERT INTO tombstones
            SELECT m.workspace_id, {_DIGEST.format("m.namespace", "n.name")}, r.original, m.source_events
            FROM {MEMORIES_BY_IDS}, record_names n, source_records r
            WHERE n.memory_id = m.id AND r.memory_id = m.id AND n.name NOT LIKE '%%:repeat/%%'""",
        ids=list(ids),
    )


def covers(tx: Transaction, event: Event, names: Sequence[str], original: bytes | None) -> bool:
    """As when a record finds its memory, two originals with one name are one only if they read alike."""
    query = Prepared(
        f"""SELECT FROM unnest(%(names)s::text[]) asked, LATERAL (
                SELECT * FROM tombstones WHERE name = {_DIGEST.format("%(namespace)s", "asked")} OFFSET 0) t
            WHERE workspace_id = %(workspace_id)s
              AND ((original = %(original)s) IS NOT FALSE OR %(event_id)s = ANY(events)) LIMIT 1"""
    )
    return bool(
        tx.execute(query, names=list(names), namespace=event.namespace, original=original, event_id=event.id)
    )
