"""Tells a writer that something very like its memory is already stored. Advice never fails a write."""

from collections.abc import Sequence
from uuid import UUID

from memoryops.core.caller import Reach
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.memories import store
from memoryops.memories.embedding import save_embedding
from memoryops.memories.models import Memory
from memoryops.platform import telemetry
from memoryops.search import vectors
from memoryops.search.visibility import Visibility

THRESHOLD = 0.85
MAX_SHOWN = 3

_PREVIEW_CHARACTERS = 300
# The writer is waiting, so long texts and the tail of a slow batch go unchecked.
_MAX_TOKENS = 2000
_BUDGET_MS = 5000


class NearDuplicate(Reply):
    id: UUID
    similarity: float
    content: str
    """The start of its text."""


def find_near_duplicates(tx: Transaction, memories: Sequence[Memory]) -> dict[UUID, list[NearDuplicate]]:
    """An entry for each memory that could be checked. Each is compared with those before it, too."""
    watch = telemetry.Stopwatch()
    found = {}
    for memory in memories:
        if memory.token_count > _MAX_TOKENS or watch.elapsed_ms > _BUDGET_MS:
            continue
        try:
            with tx.attempt("2s"):
                found[memory.id] = _neighbours(tx, memory)
        except Exception as error:
            telemetry.log_failure("The near-duplicate check could not run", error)
            break
    return found


def _neighbours(tx: Transaction, memory: Memory) -> list[NearDuplicate]:
    passages = tx.services.embedder.embed_document(memory.content)
    visibility = Visibility(Reach(memory.namespace, **memory.scope.model_dump()))
    # Asked before the memory's own vectors are saved, so that it cannot match itself.
    nearest = vectors.nominate(tx, vectors.mean(passages), visibility, MAX_SHOWN)
    save_embedding(tx, memory.id, memory.content, passages)
    pairs = vectors.close_pairs(tx, [memory.id, *nearest], THRESHOLD)
    cosines = {other: pairs[pair] for other in nearest if (pair := frozenset((memory.id, other))) in pairs}
    if not cosines:
        return []
    return [
        NearDuplicate(
            id=other.id, similarity=round(cosines[other.id], 4), content=other.content[:_PREVIEW_CHARACTERS]
        )
        for other in store.load(tx, list(cosines), visibility)
    ]
