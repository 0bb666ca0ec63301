"""Has a reranker read the best hits again."""

from collections.abc import Mapping, Sequence

from memoryops.core.caller import Caller
from memoryops.core.transaction import Transaction
from memoryops.memories import store
from memoryops.platform.errors import InvalidRequest
from memoryops.platform.models.reranker import Reranker
from memoryops.retrieval.excerpts import best_offset, window
from memoryops.retrieval.scoring import Scored, with_verdicts
from memoryops.search.visibility import Visibility

_HITS_READ = 30
# About 150 tokens. A cross-encoder's time grows with the length of what it reads.
_CHARACTERS_READ = 600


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
    memories = store.load(tx, [hit.id for hit in ranked[:_HITS_READ]], visibility)
    passages = [window(m.content, best_offset(m.content, term_weights), _CHARACTERS_READ) for m in memories]
    verdicts = reranker.judge(query, passages) if passages else []
    return with_verdicts(ranked, {m.id: verdict for m, verdict in zip(memories, verdicts, strict=True)})
