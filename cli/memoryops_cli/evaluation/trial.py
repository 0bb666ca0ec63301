"""Stores one case in a namespace of its own, and asks its questions through the API."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from memoryops.client import types
from memoryops.core.fields import MAX_BATCH
from memoryops.platform.telemetry import Stopwatch
from memoryops_cli.api import Api, ApiError, connected
from memoryops_cli.display import progress
from memoryops_cli.evaluation.measures import Outcome
from memoryops_cli.evaluation.sets import Case, Question
from memoryops_runtime.launch import Running

MEMORY_CUTOFF = 10
THREAD_CUTOFF = 5

# Threads are read off the top hundred memories.
_THREAD_DEPTH = 100
_MAX_BATCH_BYTES = 1_500_000


def run_trials(
    running: Running, cases: Iterable[Case], count: int, options: Mapping[str, object]
) -> list[Outcome]:
    assert running.first_key, "an evaluation starts on an empty folder"
    outcomes = []
    with connected(running.url, running.first_key) as api:
        for number, case in enumerate(cases, start=1):
            with progress(f"Case {number} of {count}"):
                trial = Trial(api, case, f"case-{number}", options)
                outcomes += trial.ask(trial.store())
    return outcomes


@dataclass(frozen=True)
class Trial:
    api: Api
    case: Case
    namespace: str
    options: Mapping[str, object]
    check_duplicates: bool = False

    def store(self) -> dict[str, str]:
        """Returns each id's key, once all are indexed. The ranker never sees the keys."""
        ids = [memory_id for batch in self._batches() for memory_id in self._store(batch)]
        self._wait_until_indexed()
        return {memory_id: memory.key for memory_id, memory in zip(ids, self.case.memories, strict=True)}

    def ask(self, keys: dict[str, str]) -> list[Outcome]:
        return [self._ask(question, keys) for question in self.case.queries]

    def search(self, question: Question, **options: Any) -> list[types.Memory]:
        request: dict[str, Any] = {
            "namespace": self.namespace,
            "reference_time": question.asked_at and question.asked_at.isoformat(),
            "record_access": False,
        }
        reply = self.api.search(question.query, **{**request, **self.options, **options})
        if reply["degraded"]:
            raise ApiError(f"The {reply['degraded'][0]} step could not run, so the scores would mislead.")
        return [result["memory"] for result in reply["results"]]

    def _batches(self) -> Iterator[list[dict[str, Any]]]:
        batch: list[dict[str, Any]] = []
        size = 0
        for memory in self.case.memories:
            note = memory.model_dump(mode="json", exclude={"key"}, exclude_none=True)
            note_size = len(json.dumps(note))
            if batch and (len(batch) == MAX_BATCH or size + note_size > _MAX_BATCH_BYTES):
                yield batch
                batch, size = [], 0
            batch.append(note | {"namespace": self.namespace, "check_duplicates": self.check_duplicates})
            size += note_size
        yield batch

    def _store(self, batch: list[Any]) -> Iterator[str]:
        items: list[Any] = self.api.memory.batch(batch)["items"]
        for item in items:
            if "error" in item:
                raise ApiError(f"A memory of {self.case.name} was refused: {item['error']['message']}")
            yield item["id"]

    def _wait_until_indexed(self) -> None:
        while (stats := self.api.workspace.stats())["pending_jobs"]:
            time.sleep(min(0.05 * stats["pending_jobs"], 2))
        if stats["dead_letters"]:
            raise ApiError(f"Some memories of {self.case.name} could not be embedded.")

    def _ask(self, question: Question, keys: dict[str, str]) -> Outcome:
        by_thread = self.case.asks_for_threads(question)
        watch = Stopwatch()
        memories = self.search(question, limit=_THREAD_DEPTH if by_thread else MEMORY_CUTOFF)
        latency_ms = watch.elapsed_ms
        labels = dict.fromkeys(memory["thread"] if by_thread else keys[memory["id"]] for memory in memories)
        cutoff = THREAD_CUTOFF if by_thread else MEMORY_CUTOFF
        ranking = list(filter(None, labels))[:cutoff]
        return Outcome(
            self.case.name, question.query, frozenset(question.relevant), ranking, cutoff, latency_ms
        )
