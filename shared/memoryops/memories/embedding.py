"""The jobs that make memories findable by meaning."""

from collections.abc import Mapping
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.memories import store
from memoryops.pipeline.outbox import enqueue
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform.ids import new_id
from memoryops.platform.models.embedder import Vector
from memoryops.search import vectors
from memoryops.search.opensearch.sync import request_sync
from memoryops.search.visibility import MEMORIES_BY_IDS

_BATCH = 1000
UNEMBEDDED = "m.deleted_at IS NULL AND m.embedding_model IS DISTINCT FROM %(model)s"


def embed_memory(tx: Transaction, job: Job) -> None:
    rows = tx.rows(
        f"SELECT id, content FROM {MEMORIES_BY_IDS} WHERE workspace_id = %(workspace_id)s AND {UNEMBEDDED}",
        ids=[job.target_id, *job.further_targets],
        model=tx.services.embedder.model,
    )
    if contents := {row["id"]: row["content"] for row in rows}:
        save_embeddings(tx, contents, embed(tx, contents))
    request_sync(tx)


def embed(tx: Transaction, contents: Mapping[UUID, str]) -> dict[UUID, list[Vector]]:
    return dict(zip(contents, tx.services.embedder.embed_documents(list(contents.values())), strict=True))


def save_embeddings(
    tx: Transaction, contents: Mapping[UUID, str], embedded: Mapping[UUID, list[Vector]]
) -> None:
    """Leaves out a memory that was edited while its vectors were made: the edit has a job of its own."""
    store.lock(tx, list(contents))
    saved = tx.rows(
        """UPDATE memories m SET embedding_id = made.embedding_id, embedding_model = %(model)s
           FROM unnest(%(ids)s::uuid[], %(contents)s::text[], %(embedding_ids)s::uuid[])
                AS made (id, content, embedding_id)
           WHERE m.workspace_id = %(workspace_id)s AND m.id = ANY(%(ids)s)
             AND m.id = made.id AND m.content = made.content
           RETURNING m.id, m.namespace""",
        ids=list(contents),
        contents=list(contents.values()),
        embedding_ids=[new_id() for _ in contents],
        model=tx.services.embedder.model,
    )
    for namespace in {row["namespace"] for row in saved}:
        own = {row["id"]: embedded[row["id"]] for row in saved if row["namespace"] == namespace}
        vectors.replace(tx, namespace, own)


def follow_model_change(tx: Transaction) -> None:
    """Starts embedding the workspace again if the configured model is not the one it last used."""
    if tx.execute(
        """UPDATE workspaces SET embedding_model = %(model)s
           WHERE workspace_id = %(workspace_id)s AND embedding_model <> %(model)s""",
        model=tx.services.embedder.model,
    ):
        enqueue(tx, "embed_workspace", [None], "bulk")


def embed_workspace(tx: Transaction, job: Job) -> Continue | None:
    rows = tx.rows(
        f"""SELECT id, token_count FROM memories m WHERE workspace_id = %(workspace_id)s AND id > %(after)s
              AND {UNEMBEDDED} ORDER BY id LIMIT %(batch)s""",
        after=job.target_id or UUID(int=0),
        model=tx.services.embedder.model,
        batch=_BATCH,
    )
    store.request_embedding(tx, {row["id"]: row["token_count"] for row in rows}, "bulk")
    return Continue(rows[-1]["id"]) if len(rows) == _BATCH else None
