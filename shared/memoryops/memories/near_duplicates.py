"""Tells a writer that something very like its memory is already stored. Advice never fails a write."""

from collections.abc import Mapping, Sequence
from itertools import chain
from uuid import UUID

from memoryops.core.policy import Governance
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.memories import conflicts, governing, store
from memoryops.memories.embedding import embed, save_embeddings
from memoryops.memories.models import PREVIEW_CHARACTERS, Memory
from memoryops.platform import telemetry
from memoryops.search import vectors
from memoryops.search.index import SEARCH_SETTINGS
from memoryops.search.visibility import Visibility, without_other_users

THRESHOLD = 0.85
MAX_SHOWN = 3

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
    withheld = governing.withheld(tx, [memory.id for memory in memories], governing.embeddable(tx))
    short = {
        each.id: each for each in memories if each.token_count <= _MAX_TOKENS and each.id not in withheld
    }
    found: dict[UUID, list[NearDuplicate]] = {}
    for group in store.embedding_groups({memory.id: memory.token_count for memory in short.values()}):
        if watch.elapsed_ms > _BUDGET_MS:
            break
        try:
            found |= _check(tx, [short[memory_id] for memory_id in group])
        except Exception as error:
            telemetry.log_failure("The near-duplicate check could not run", error)
            break
    return found


def way_out(memory: Memory, closest: NearDuplicate) -> str:
    if memory.status == "draft":
        return f"This draft is much like {closest.id}. A reviewer will decide: do not propose it again."
    return (
        f"This was stored as {memory.id}, and is much like {closest.id}. If it says nothing new, delete it."
        f" If it corrects that one, delete it and store it again with supersedes: {closest.id}."
        " If both hold, merge them or keep both."
    )


def _check(tx: Transaction, memories: Sequence[Memory]) -> dict[UUID, list[NearDuplicate]]:
    contents = {memory.id: memory.content for memory in memories}
    embedded = embed(tx.models.embedder, contents)
    with tx.attempt("2s", SEARCH_SETTINGS):
        # Asked before their own vectors are saved, so that none can match itself or a later one.
        nearest = {
            memory.id: vectors.nominate(tx, vectors.mean(embedded[memory.id]), _seen_from(memory), MAX_SHOWN)
            for memory in memories
        }
    with tx.attempt("2s"):
        save_embeddings(tx, tx.models.embedder, contents, embedded)
        pairs = vectors.close_pairs(tx, list({*contents, *chain(*nearest.values())}), conflicts.COSINE)
        return {
            memory.id: _closest(tx, memory, [*nearest[memory.id], *list(contents)[:position]], pairs)
            for position, memory in enumerate(memories)
        }


def _closest(
    tx: Transaction, memory: Memory, others: Sequence[UUID], pairs: Mapping[frozenset[UUID], float]
) -> list[NearDuplicate]:
    cosines = {other: pairs[pair] for other in others if (pair := frozenset((memory.id, other))) in pairs}
    if not cosines:
        return []
    closest_first = sorted(cosines, key=lambda other: (cosines[other], other), reverse=True)
    # Advice is a read, made for what the new memory is itself meant for.
    block = memory.governance or Governance()
    with tx.policed(tx.models.setup.config.policy(next(iter(block.purposes), None), block.jurisdiction)):
        close = store.load(tx, closest_first, _seen_from(memory))
    conflicts.record(tx, memory, close)
    return [
        NearDuplicate(
            id=other.id, similarity=round(cosines[other.id], 4), content=other.content[:PREVIEW_CHARACTERS]
        )
        for other in close[:MAX_SHOWN]
        if cosines[other.id] >= THRESHOLD
    ]


def _seen_from(memory: Memory) -> Visibility:
    return Visibility(without_other_users(memory.place))
