"""When a fact was true, as we have believed it over time."""

from datetime import datetime
from typing import NamedTuple, Self
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.memories import store
from memoryops.platform.session import Prepared, Row


class Span(NamedTuple):
    valid_from: datetime
    valid_to: datetime | None
    superseded_by: UUID | None = None
    is_invalidated: bool = False
    is_draft: bool = False

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls._make(row[name] for name in cls._fields)


def believe(tx: Transaction, spans: dict[UUID, Span]) -> None:
    """Our clock may be behind the one that recorded the span before, and belief never goes back."""
    if not spans:
        return
    retired = dict(
        tx.tuples(
            Prepared(
                """UPDATE fact_spans SET retired_at = greatest(%(now)s, recorded_at)
                   WHERE fact_id = ANY(%(ids)s) AND retired_at IS NULL RETURNING fact_id, retired_at"""
            ),
            ids=list(spans),
        )
    )
    rows = [
        {"fact_id": fact, **span._asdict(), "recorded_at": retired.get(fact, tx.now)}
        for fact, span in spans.items()
    ]
    tx.insert("fact_spans", *({"workspace_id": tx.workspace_id} | row for row in rows))
    # The memory mirrors the present belief, so that the one visibility rule serves facts too.
    for fact, span in sorted(spans.items()):
        if fact in retired or span.valid_to:
            store.update(
                tx,
                fact,
                occurred_at=span.valid_from,
                superseded_at=span.valid_to,
                superseded_by=span.superseded_by,
            )
