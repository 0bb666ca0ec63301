"""The jobs that move a workspace to another embedding model."""

from dataclasses import replace

from memoryops.core.models import SETUP, Models, Setup
from memoryops.core.transaction import Transaction
from memoryops.memories import embedding, governing, store
from memoryops.pipeline.outbox import enqueue, ensure_job
from memoryops.pipeline.runner import Continue, Job
from memoryops.search.opensearch.sync import request_sync
from memoryops.search.vectors import UNEMBEDDED

_BATCH = 100


def follow_model_change(tx: Transaction, models: Models) -> None:
    """Starts embedding the workspace again if the model that serves is not the one it last used."""
    if tx.execute(
        """UPDATE workspaces SET embedding_model = %(model)s
           WHERE workspace_id = %(workspace_id)s AND embedding_model <> %(model)s""",
        model=models.embedder.model,
    ):
        enqueue(tx, "embed_workspace", [None], "bulk")
    # A dead letter counts, or a provider that is down would leave one each minute.
    if models.setup.outgoing_embedding and not tx.first(
        "SELECT id FROM jobs WHERE workspace_id = %(workspace_id)s AND kind = 'switch_model' LIMIT 1"
    ):
        ensure_job(tx, "switch_model", "bulk")


def switch_model(tx: Transaction, job: Job) -> Continue | None:
    """Adds the configured model's vectors beside those that serve, and changes over once all have them."""
    models = job.models
    if not models.setup.outgoing_embedding:
        return None
    embedder, choice = models.configured_embedder, models.config.embedding
    due = f"{UNEMBEDDED} AND {governing.sendable(models, choice.provider, choice.model)}"
    missing = store.page(tx, store.ANY_STATE, job.target_id, _BATCH, due, model=embedder.model)
    group = next(iter(store.embedding_groups({memory.id: memory.token_count for memory in missing})), [])
    if group:
        embedding.embed_and_save(
            tx, embedder, {memory.id: memory.content for memory in missing[: len(group)]}
        )
    else:
        tx.commit()
        embedder.embed_query("Does this model answer?")
    if len(group) < len(missing) or len(group) == _BATCH:
        return Continue(group[-1])
    if job.target_id is not None:
        return Continue()  # Once more from the start, for what was edited meanwhile.
    return None if _change_over(tx, models) else Continue()


def _change_over(tx: Transaction, finished: Models) -> bool:
    """False if the workspace has chosen yet another model meanwhile."""
    tx.lock("config")
    config = Setup.of(tx.first(SETUP)).config
    if config.embedding != finished.config.embedding:
        return False
    tx.execute("UPDATE workspaces SET outgoing_embedding = NULL WHERE workspace_id = %(workspace_id)s")
    follow_model_change(tx, replace(finished, setup=Setup(config)))
    request_sync(tx)
    return True
