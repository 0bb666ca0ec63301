"""Has a reranker read the best hits again."""

from collections.abc import Mapping, Sequence

from memoryops.core.caller import Caller
from memoryops.core.transaction import Transaction
from memoryops.memories import governing, store
from memoryops.memories.models import Memory
from memoryops.platform.errors import InvalidRequest
from memoryops.platform.models.reranker import Reranker
from memoryops.retrieval.excerpts import best_offset, window
from memoryops.retrieval.scoring import Scored, with_verdicts
from memoryops.retrieval.threads import previous_memories
from memoryops.search.visibility import Visibility

_HITS_READ = 30
# About 200 tokens in all. A cross-encoder's time grows with the length of what it reads.
_CHARACTERS_READ, _CHARACTERS_BEFORE = 600, 200


def reranker_for(tx: Transaction, caller: Caller) -> Reranker:
    reranker = tx.services.reranker
    if reranker is None:
        raise InvalidRequest("rerank: no reranker is configured. Set `reranker` to local or bedrock.")
    if caller.config.local_models_only and not reranker.is_local:
        raise InvalidRequest("rerank: the reranker is not local, and this workspace has local_models_only.")
    return reranker


def rerank(
    tx: Transaction,
    reranker: Reranker,
    query: str,
    term_weights: Mapping[str, float],
    visibility: Visibility,
    ranked: Sequence[Scored],
) -> list[Scored]:
    """Raises ProviderError if the reranker fails, or is too slow."""
    best = [hit.id for hit in ranked[:_HITS_READ]]
    previous = previous_memories(tx, best, visibility)
    read = {*best, *previous.values()}
    if not reranker.is_local:
        read -= governing.withheld(tx, read, governing.sendable(tx, tx.services.settings.reranker, None))
    memories = {memory.id: memory for memory in store.load(tx, list(read), visibility)}
    passages = {
        hit: _passage(memories[hit], memories.get(previous[hit]) if hit in previous else None, term_weights)
        for hit in best
        if hit in memories
    }
    verdicts = reranker.judge(query, list(passages.values())) if passages else []
    return with_verdicts(ranked, dict(zip(passages, verdicts, strict=True)))


def _passage(memory: Memory, previous: Memory | None, term_weights: Mapping[str, float]) -> str:
    """A reply makes sense only after what it replies to."""
    text = window(memory.content, best_offset(memory.content, term_weights), _CHARACTERS_READ)
    return f"{previous.content[-_CHARACTERS_BEFORE:]}\n{text}" if previous else text
