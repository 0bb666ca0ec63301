"""The memories that are closest in meaning to a stored one."""

from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.domain.visibility import Visibility
from memoryops.memories import store
from memoryops.memories.models import Memory
from memoryops.search import vectors
from memoryops.search.vectors import Meaning

MAX_NEIGHBOURS = 1000
# Passages nominate, and two long texts may be closer than their openings are.
_SLACK = 0.05


def close_to(
    tx: Transaction, model: str, memory: Memory, cosine: float, visibility: Visibility
) -> list[tuple[Memory, float]]:
    """Those whose cosine with it reaches this, the closest first."""
    passages = vectors.stored(tx, memory.id, model)
    if not passages:
        return []
    radius = cosine - (_SLACK if len(passages) > 1 else 0.002)
    nominated = vectors.around(tx, Meaning(model, passages[0]), memory.namespace, radius, MAX_NEIGHBOURS)
    others = [each for each in nominated if each != memory.id]
    return ranked(tx, Meaning(model, vectors.mean(passages)), others, cosine, visibility)


def ranked(
    tx: Transaction, meaning: Meaning, ids: list[UUID], cosine: float, visibility: Visibility
) -> list[tuple[Memory, float]]:
    if not ids:
        return []
    cosines = {each: round(value, 4) for each, value in vectors.cosines(tx, meaning, ids).items()}
    close = sorted(
        (each for each in cosines if cosines[each] >= cosine), key=lambda each: (-cosines[each], each)
    )
    return [(memory, cosines[memory.id]) for memory in store.load(tx, close, visibility)]
