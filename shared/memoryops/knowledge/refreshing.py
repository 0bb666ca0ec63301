"""Works facts out again, after some were restored or deleted from outside their timeline."""

from collections.abc import Iterable

from memoryops.core.transaction import Transaction
from memoryops.knowledge.fact_store import FactStore
from memoryops.knowledge.topics import Topic
from memoryops.memories import store
from memoryops.memories.models import Memory
from memoryops.pipeline.runner import Job

BY = "knowledge:refresh"


def refresh_facts(tx: Transaction, job: Job) -> None:
    ids = [each for each in (job.target_id, *job.further_targets) if each]
    refresh(tx, store.load(tx, ids, store.ANY_STATE), by=BY)


def refresh(tx: Transaction, facts: Iterable[Memory], *, by: str) -> None:
    timelines = {(Topic.of(fact), fact.metadata["predicate"]) for fact in facts}
    for topic, predicate in sorted(timelines, key=lambda each: each[0].digest):
        topic.lock(tx)
        FactStore(tx, topic, by).refresh(predicate)
