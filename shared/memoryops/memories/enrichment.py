"""What models add to a memory after it is stored, besides its vectors."""

from collections.abc import Sequence
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.memories import store, summaries
from memoryops.pipeline.outbox import enqueue

UNEXTRACTED = """NOT extracted AND deleted_at IS NULL AND superseded_at IS NULL AND status = 'approved'
                 AND kind IN ('event', 'note', 'chunk')"""


def catch_up(tx: Transaction, ids: Sequence[UUID]) -> None:
    summaries.catch_up(tx, ids)
    least = tx.models.setup.config.extraction_min_importance
    if tx.models.llm is not None and least is not None:
        due = tx.column(
            f"""SELECT id FROM memories m
                WHERE {store.THESE_MEMORIES} AND {UNEXTRACTED} AND importance_score >= %(least)s""",
            ids=list(ids),
            least=least,
        )
        enqueue(tx, "extract", due, "bulk")
