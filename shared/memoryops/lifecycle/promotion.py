"""Promotion: an episodic memory that keeps being used, or keeps being said, becomes semantic."""

from collections.abc import Iterator
from uuid import UUID

from pydantic import Field

from memoryops.core.caller import Caller
from memoryops.core.config import WorkspaceConfig
from memoryops.core.models import Models
from memoryops.core.operation import Audited, operation
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.lifecycle.clustering import EPISODIC, Clustering
from memoryops.lifecycle.passes import MOST_PREVIEWED, Pass, PassBatch, PassReply, PassRequest
from memoryops.memories import edits, merges, store
from memoryops.memories.models import PREVIEW_CHARACTERS, Memory, versions_of
from memoryops.platform import telemetry

BATCH = 100
PREVIEW_BUDGET_MS = 15_000


class Promoted(Reply):
    source_ids: list[UUID] = Field(description="One memory that is used, or the members of a cluster.")
    namespace: str
    content: str = Field(description="The start of its text.")


class Promotion(PassReply):
    promoted: int = Field(0, description="The sum of the next two.")
    by_use: int = 0
    by_clustering: int = 0
    would_promote: list[Promoted] = Field([], description=f"In a dry run: the first {MOST_PREVIEWED}.")
    partial: bool = Field(False, description="The dry run's time ran out, so there may be more.")


def _step(tx: Transaction, models: Models, after: UUID | None) -> PassBatch:
    config = models.config
    seeds = _seeds(tx, config, after)
    found = list(_promotions(config, Clustering(tx, config, models.embedder.model), seeds))
    ids = [member.id for members in found for member in members]
    current = {memory.id: memory.version for memory in store.lock_and_load(tx, ids, EPISODIC)}
    # One that was edited or deleted meanwhile waits for the next pass.
    still_due = [members for members in found if versions_of(members).items() <= current.items()]
    for members in still_due:
        if len(members) == 1:
            edits.make_semantic(tx, members[0])
        else:
            merges.absorb(tx, members, members[0].content, by=merges.CLUSTERING, priority="bulk")
    touched = versions_of([member for members in still_due for member in members])
    return PassBatch(_counts(still_due), touched, seeds[-1].id if len(seeds) == BATCH else None)


PROMOTION = Pass("promote", _step)


@operation("workspace.promote", "UPDATE", role="admin")
def promote(tx: Transaction, caller: Caller, request: PassRequest, models: Models) -> Audited[Promotion]:
    """Promote by use and by clustering now, or preview that."""
    if request.dry_run:
        return _preview(tx, models, request.tried_over(caller.config))
    outcome, subject = PROMOTION.run_now(tx, models)
    return Promotion(**outcome), subject


def _preview(tx: Transaction, models: Models, config: WorkspaceConfig) -> Audited[Promotion]:
    watch, clustering = telemetry.Stopwatch(), Clustering(tx, config, models.embedder.model)
    found: list[list[Memory]] = []
    seeds = _seeds(tx, config, None)
    while seeds and watch.elapsed_ms < PREVIEW_BUDGET_MS:
        found += _promotions(config, clustering, seeds)
        seeds = _seeds(tx, config, seeds[-1].id)
    shown = [
        Promoted(
            source_ids=[member.id for member in members],
            namespace=members[0].namespace,
            content=members[0].content[:PREVIEW_CHARACTERS],
        )
        for members in found[:MOST_PREVIEWED]
    ]
    preview = {"dry_run": True, "would_promote": shown, "partial": bool(seeds), **_counts(found)}
    return Promotion.model_validate(preview), Subject("workspace", tx.workspace_id, diff={"dry_run": True})


def _seeds(tx: Transaction, config: WorkspaceConfig, after: UUID | None) -> list[Memory]:
    """No cluster's mean reaches the threshold unless a member does, so the others need no look."""
    condition = "m.importance_score >= %(threshold)s AND NOT m.pinned"
    return store.page(tx, EPISODIC, after, BATCH, condition, threshold=config.promotion_threshold)


def _promotions(
    config: WorkspaceConfig, clustering: Clustering, seeds: list[Memory]
) -> Iterator[list[Memory]]:
    for seed in seeds:
        if seed.id in clustering.taken:
            continue
        if members := clustering.gather(seed):
            yield members
        elif seed.access_count >= config.access_count_trigger:
            clustering.taken.add(seed.id)
            yield [seed]


def _counts(found: list[list[Memory]]) -> dict[str, int]:
    by_use = sum(len(members) == 1 for members in found)
    return {"promoted": len(found), "by_use": by_use, "by_clustering": len(found) - by_use}
