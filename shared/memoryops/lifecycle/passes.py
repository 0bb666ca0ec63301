"""A pass is a resumable job. It walks the memories in id order, and saves its place after each batch."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from pydantic import Field, model_validator

from memoryops.core.audit import Audit
from memoryops.core.caller import RequestOrigin
from memoryops.core.config import WorkspaceConfig
from memoryops.core.models import Models
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.pipeline.outbox import JobKind, enqueue, ensure_job, is_pending
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform import telemetry
from memoryops.platform.errors import Conflict
from memoryops.platform.services import Services
from memoryops.workspaces.store import find_workspace, keyless_caller, workspace_ids

# A request holds its locks to its end, and searches wait on them to record their use.
REQUEST_BUDGET_MS = 1500
MOST_PREVIEWED = 100


@dataclass(frozen=True)
class PassBatch:
    counts: dict[str, int]
    touched: dict[UUID, int]
    """The versions of the memories that it deleted, merged or promoted."""
    next_after: UUID | None
    """None at the end."""


class PassRequest(Request):
    dry_run: bool = False
    config: WorkspaceConfig | None = Field(
        None, description="For a dry run: settings to try in place of the workspace's."
    )

    @model_validator(mode="after")
    def _tries_nothing_for_real(self) -> Self:
        tried = self.model_fields_set - {"dry_run", "workspace_id"}
        if not self.dry_run and (
            names := [name for name in sorted(tried) if getattr(self, name) is not None]
        ):
            raise ValueError(f"{names[0]}: is only for a dry run")
        return self

    def tried_over(self, config: WorkspaceConfig) -> WorkspaceConfig:
        given = self.config.model_fields_set if self.config else set()
        return config.model_copy(update={name: getattr(self.config, name) for name in given})


class PassReply(Reply):
    dry_run: bool
    continues_as_jobs: bool = Field(
        False,
        description="The counts are then of the first part. It is done when no job of its kind is listed.",
    )


@dataclass(frozen=True)
class Pass:
    kind: JobKind
    step: Callable[[Transaction, Models, UUID | None], PassBatch]

    def start_everywhere(self, services: Services) -> None:
        for workspace_id in workspace_ids(services):
            try:
                with Transaction(services, workspace_id) as tx:
                    tx.lock(self.kind)
                    if find_workspace(tx) is not None:
                        ensure_job(tx, self.kind, "bulk")
            except Exception as error:
                telemetry.log_failure("A pass skipped a workspace", error, workspace_id=workspace_id)

    def run_now(self, tx: Transaction, models: Models) -> tuple[dict[str, Any], Subject]:
        """Runs for as long as a request can wait, and leaves the rest to a job. Returns a reply's fields."""
        tx.lock(self.kind)
        if is_pending(tx, self.kind):
            raise Conflict(f"A {self.kind} pass is already running in this workspace.")
        watch, counts, after = telemetry.Stopwatch(), Counter[str](), None
        touched: dict[UUID, int] = {}
        while True:
            batch = self._batch(tx, models, after)
            counts.update(batch.counts)
            touched |= batch.touched
            after = batch.next_after
            if after is None or watch.elapsed_ms > REQUEST_BUDGET_MS:
                break
        if after is not None:
            enqueue(tx, self.kind, [after], "bulk")
        outcome = {"dry_run": False, "continues_as_jobs": after is not None, **counts}
        return outcome, Subject("workspace", tx.workspace_id, touched, diff=counts)

    def run_job(self, tx: Transaction, job: Job) -> Continue | None:
        caller = keyless_caller(tx, f"lifecycle:{self.kind}", RequestOrigin(str(job.id)))
        if caller is None:
            return None
        audit = Audit(caller, f"lifecycle.{self.kind}", "UPDATE")
        batch = self._batch(tx, job.models, job.target_id)
        if any(batch.counts.values()):
            audit.record(tx, Subject("workspace", tx.workspace_id, batch.touched, diff=batch.counts))
        return Continue(batch.next_after) if batch.next_after else None

    def _batch(self, tx: Transaction, models: Models, after: UUID | None) -> PassBatch:
        # One for all kinds of pass, so that none prunes what another is merging.
        tx.lock("lifecycle")
        return self.step(tx, models, after)
