"""What models add to a memory after it is stored, besides its vectors."""

from collections.abc import Sequence
from uuid import UUID

from memoryops.core.config import WorkspaceConfig
from memoryops.core.models import Models
from memoryops.core.transaction import Transaction
from memoryops.domain.kinds import is_among, kinds_where
from memoryops.memories import store, summaries
from memoryops.memories.models import Memory
from memoryops.pipeline.outbox import enqueue

UNEXTRACTED = f"""NOT extracted AND deleted_at IS NULL AND superseded_at IS NULL AND status = 'approved'
                  AND {is_among(kinds_where(lambda kind: kind.is_read_for_facts))}"""


def may_apply_to(memory: Memory, config: WorkspaceConfig) -> bool:
    """Whether a new note may need any of this."""
    return config.llm_provider != "none" or memory.token_count >= summaries.MIN_TOKENS


def catch_up(tx: Transaction, models: Models, ids: Sequence[UUID]) -> None:
    summaries.catch_up(tx, models, ids)
    least = models.config.extraction_min_importance
    if models.llm is not None and least is not None:
        due = tx.column(
            f"""SELECT id FROM memories m
                WHERE {store.THESE_MEMORIES} AND {UNEXTRACTED} AND importance_score >= %(least)s""",
            ids=list(ids),
            least=least,
        )
        enqueue(tx, "extract", due, "bulk")
