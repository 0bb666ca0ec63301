"""The jobs that make memories findable by meaning."""

from collections.abc import Sequence
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.memories.store import THIS_MEMORY
from memoryops.pipeline.outbox import enqueue
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform.ids import new_id
from memoryops.platform.models.embedder import Vector
from memoryops.search import vectors
from memoryops.search.opensearch.sync import request_sync

_BATCH = 1000
UNEMBEDDED = "m.deleted_at IS NULL AND m.embedding_model IS DISTINCT FROM %(model)s"


def embed_memory(tx: Transaction, job: Job) -> None:
    embedder = tx.services.embedder
    memory = tx.first(
        f"SELECT id, content FROM memories m WHERE {THIS_MEMORY} AND {UNEMBEDDED}",
        id=job.target_id,
        model=embedder.model,
    )
    if memory is not None:
        save_embedding(tx, memory["id"], memory["content"], embedder.embed_document(memory["content"]))
    request_sync(tx)


def save_embedding(tx: Transaction, memory_id: UUID, content: str, passages: Sequence[Vector]) -> None:
    """Does nothing if the memory was edited while its vectors were made: the edit has a job of its own."""
    memory = tx.first(
        f"""UPDATE memories m SET embedding_id = %(embedding_id)s, embedding_model = %(model)s
            WHERE {THIS_MEMORY} AND m.content = %(content)s RETURNING namespace""",
        id=memory_id,
        content=content,
        embedding_id=new_id(),
        model=tx.services.embedder.model,
    )
    if memory is not None:
        vectors.replace(tx, memory_id, memory["namespace"], passages)


def follow_model_change(tx: Transaction) -> None:
    """Starts embedding the workspace again if the configured model is not the one it last used."""
    if tx.execute(
        """UPDATE workspaces SET embedding_model = %(model)s
           WHERE workspace_id = %(workspace_id)s AND embedding_model <> %(model)s""",
        model=tx.services.embedder.model,
    ):
        enqueue(tx, "embed_workspace", [None], "bulk")


def embed_workspace(tx: Transaction, job: Job) -> Continue | None:
    ids = tx.column(
        f"""SELECT id FROM memories m WHERE workspace_id = %(workspace_id)s AND id > %(after)s
              AND {UNEMBEDDED} ORDER BY id LIMIT %(batch)s""",
        after=job.target_id or UUID(int=0),
        model=tx.services.embedder.model,
        batch=_BATCH,
    )
    enqueue(tx, "embed_memory", ids, "bulk")
    return Continue(ids[-1]) if len(ids) == _BATCH else None
