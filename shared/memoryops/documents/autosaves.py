"""An autosave that comes too soon after the last version is held. Unless a later save replaces it, it becomes
a version when the interval has passed."""

import math
from datetime import timedelta

from memoryops.core.audit import Audit
from memoryops.core.caller import Caller, RequestOrigin
from memoryops.core.config import WorkspaceConfig
from memoryops.core.transaction import Transaction
from memoryops.documents import store
from memoryops.documents.sections import Markdown
from memoryops.documents.store import Name
from memoryops.ledger.entries import Subject
from memoryops.pipeline.outbox import enqueue, ensure_job
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform.session import Row
from memoryops.workspaces.store import keyless_caller


def hold_if_early(tx: Transaction, caller: Caller, document: Row, content: str) -> bool:
    wait = document["updated_at"] + _interval(caller.config) - tx.now
    if wait <= timedelta():
        return False
    if document["held"] is None:
        enqueue(tx, "save_autosaves", [None], "interactive", min(math.ceil(wait.total_seconds()), 900))
    store.hold(tx, document, content, caller.actor)
    return True


def catch_up(tx: Transaction, config: WorkspaceConfig) -> None:
    """Starts the job if an autosave is overdue. The sweep calls it."""
    if _next_due(tx, config):
        ensure_job(tx, "save_autosaves", "interactive")


def save_autosaves(tx: Transaction, job: Job) -> Continue | None:
    caller, name = (
        keyless_caller(tx, "job:autosave", RequestOrigin(str(job.id))),
        _next_due(tx, job.models.config),
    )
    if caller is None or name is None:
        return None
    store.lock(tx, name)
    document = store.find(tx, name)
    if document and (content := document["held"]) is not None:
        saved = store.add_version(
            tx, caller.config, document, content, Markdown(content), "autosave", document["held_by"]
        )
        subject = Subject(
            "document", saved["id"], namespace=name.namespace, diff={"version": saved["version"]}
        )
        Audit(caller, "document.autosave", "UPDATE").record(tx, subject)
    return Continue()


def _next_due(tx: Transaction, config: WorkspaceConfig) -> Name | None:
    row = tx.first(
        """SELECT namespace, project, path FROM documents
           WHERE workspace_id = %(workspace_id)s AND held IS NOT NULL AND updated_at <= %(cutoff)s
             AND deleted_at IS NULL LIMIT 1""",
        cutoff=tx.now - _interval(config),
    )
    return Name(**row) if row else None


def _interval(config: WorkspaceConfig) -> timedelta:
    return timedelta(seconds=config.autosave_interval_seconds)
