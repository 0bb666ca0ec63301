"""The jobs that make memories findable by meaning, and that move a workspace to another model."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.memories import enrichment, governing, store
from memoryops.pipeline.outbox import enqueue, ensure_job
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform.ids import new_id
from memoryops.platform.models.embedder import Embedder, Vector
from memoryops.platform.session import IDS, Prepared
from memoryops.search import vectors
from memoryops.search.opensearch.sync import request_sync
from memoryops.search.vectors import UNEMBEDDED
from memoryops.search.visibility import MEMORIES_BY_IDS

_BATCH = 1000
_SWITCH_BATCH = 100


def embed_memory(tx: Transaction, job: Job) -> None:
    ids = [each for each in (job.target_id, *job.further_targets) if each]
    contents = dict(
        tx.tuples(
            Prepared(
                f"""SELECT id, content FROM {MEMORIES_BY_IDS}
                    WHERE workspace_id = %(workspace_id)s AND {UNEMBEDDED} AND {governing.embeddable(tx)}"""
            ),
            ids=ids,
            model=tx.models.embedder.model,
        )
    )
    if contents:
        save_embeddings(tx, tx.models.embedder, contents, embed(tx.models.embedder, contents))
    enrichment.catch_up(tx, ids)
    request_sync(tx)


def embed(embedder: Embedder, contents: Mapping[UUID, str]) -> dict[UUID, list[Vector]]:
    return dict(zip(contents, embedder.embed_documents(list(contents.values())), strict=True))


def save_embeddings(
    tx: Transaction, embedder: Embedder, contents: Mapping[UUID, str], embedded: Mapping[UUID, list[Vector]]
) -> None:
    """Leaves out a memory that was edited while its vectors were made: the edit has a job of its own."""
    store.lock(tx, list(contents))
    saved = tx.rows(
        Prepared(
            f"""UPDATE memories m SET embedding_id = (%(embedding_ids)s::uuid[])[array_position({IDS}, id)]
                WHERE {store.THESE_MEMORIES} AND content = (%(contents)s::text[])[array_position({IDS}, id)]
                RETURNING id, namespace"""
        ),
        ids=list(contents),
        contents=list(contents.values()),
        embedding_ids=[new_id() for _ in contents],
    )
    for namespace in {row["namespace"] for row in saved}:
        own = {row["id"]: embedded[row["id"]] for row in saved if row["namespace"] == namespace}
        vectors.replace(tx, namespace, embedder.model, own)


def follow_model_change(tx: Transaction) -> None:
    """Starts embedding the workspace again if the model that serves is not the one it last used."""
    if tx.execute(
        """UPDATE workspaces SET embedding_model = %(model)s
           WHERE workspace_id = %(workspace_id)s AND embedding_model <> %(model)s""",
        model=tx.models.embedder.model,
    ):
        enqueue(tx, "embed_workspace", [None], "bulk")
    # A dead letter counts, or a provider that is down would leave one each minute.
    if tx.models.setup.outgoing_embedding and not tx.first(
        "SELECT id FROM jobs WHERE workspace_id = %(workspace_id)s AND kind = 'switch_model' LIMIT 1"
    ):
        ensure_job(tx, "switch_model", "bulk")


def embed_workspace(tx: Transaction, job: Job) -> Continue | None:
    """Asks for the vectors that are missing, and drops those of earlier models."""
    ids = store.next_ids(tx, job.target_id, _BATCH)
    request_missing(tx, ids)
    if not tx.models.setup.outgoing_embedding:
        vectors.remove(tx, ids, sparing_model=tx.models.embedder.model)
    return Continue(ids[-1]) if len(ids) == _BATCH else None


def request_missing(tx: Transaction, ids: Sequence[UUID]) -> None:
    missing = tx.tuples(
        f"SELECT id, token_count FROM {MEMORIES_BY_IDS} WHERE {UNEMBEDDED}",
        ids=list(ids),
        model=tx.models.embedder.model,
    )
    store.request_embedding(tx, dict(missing), "bulk")


def switch_model(tx: Transaction, job: Job) -> Continue | None:
    """Adds the configured model's vectors beside those that serve, and changes over once all have them."""
    if not tx.models.setup.outgoing_embedding:
        return None
    embedder = tx.models.configured_embedder
    choice = tx.models.setup.config.embedding
    due = f"{UNEMBEDDED} AND {governing.sendable(tx, choice.provider, choice.model)}"
    missing = store.page(tx, store.ANY_STATE, job.target_id, _SWITCH_BATCH, due, model=embedder.model)
    group = next(iter(store.embedding_groups({memory.id: memory.token_count for memory in missing})), [])
    if contents := {memory.id: memory.content for memory in missing[: len(group)]}:
        save_embeddings(tx, embedder, contents, embed(embedder, contents))
    else:
        embedder.embed_query("Does this model answer?")
    if len(group) < len(missing) or len(group) == _SWITCH_BATCH:
        return Continue(group[-1])
    if job.target_id is not None:
        return Continue()  # Once more from the start, for what was edited meanwhile.
    return None if _change_over(tx) else Continue()


def _change_over(tx: Transaction) -> bool:
    """False if the workspace has chosen yet another model meanwhile."""
    tx.lock("config")
    finished = tx.models.setup.config.embedding
    del tx.models
    if tx.models.setup.config.embedding != finished:
        return False
    tx.execute("UPDATE workspaces SET outgoing_embedding = NULL WHERE workspace_id = %(workspace_id)s")
    del tx.models
    follow_model_change(tx)
    request_sync(tx)
    return True
