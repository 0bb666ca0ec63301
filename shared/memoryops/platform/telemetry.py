"""Logs, metrics and traces, through Powertools. None of them may hold a key or a memory's text."""

import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Literal

from aws_lambda_powertools import Logger, Metrics, Tracer
from aws_lambda_powertools.metrics import MetricUnit

from memoryops.platform.errors import MemoryOpsError

# Each stage of a deployment has its own, which keeps their metrics apart.
SERVICE = os.environ.get("POWERTOOLS_SERVICE_NAME", "memoryops")
NAMESPACE = "MemoryOps"

CountMetric = Literal[
    "EventsIngested",
    "EventsSpooled",
    "EventsQuarantined",
    "SpoolSize",
    "IndexFailures",
    "DegradedSearches",
    "MemoryCount",
    "PendingJobs",
    "DecayUpdates",
    "DeadLetters",
    "LedgerBreaks",
    "SealingFailures",
]
Duration = Literal["JobDuration", "RetrievalDuration", "ProviderLatency"]

logger = Logger(service=SERVICE, stream=sys.stderr, utc=True, use_rfc3339=True)
metrics = Metrics(service=SERVICE, namespace=NAMESPACE)


def count(name: CountMetric, value: int = 1) -> None:
    metrics.add_metric(name, MetricUnit.Count, value)


@contextmanager
def timed(name: Duration) -> Iterator[None]:
    watch = Stopwatch()
    try:
        with span(name):
            yield
    finally:
        took(name, watch)


def took(name: Duration, watch: "Stopwatch") -> None:
    metrics.add_metric(name, MetricUnit.Milliseconds, watch.elapsed_ms)


def warm_up() -> None:
    if "LAMBDA_TASK_ROOT" in os.environ:
        _tracer()


def flush_metrics() -> None:
    if metrics.metric_set:
        metrics.flush_metrics()


@contextmanager
def span(name: str) -> Iterator[None]:
    """An X-Ray subsegment. Errors pass it by, since X-Ray would record their messages."""
    subsegment = _subsegment(name)
    subsegment.__enter__()
    try:
        yield
    finally:
        subsegment.__exit__(None, None, None)


def log_failure(message: str, error: BaseException, **fields: object) -> None:
    """Logs what failed and where, without the message of a foreign error, which may quote content."""
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    logger.error(message, extra={"error": describe(error), "stack": stack, **fields}, stacklevel=3)


def describe(error: BaseException) -> str:
    """Names an error and its causes in words that are safe to log and to store."""
    detail = str(error) if isinstance(error, MemoryOpsError) else getattr(error, "sqlstate", None)
    name = f"{type(error).__name__}: {detail}" if detail else type(error).__name__
    return f"{name} ({describe(error.__cause__)})" if error.__cause__ else name


class Stopwatch:
    def __init__(self) -> None:
        self._start = time.perf_counter()

    @property
    def elapsed_ms(self) -> float:
        return round((time.perf_counter() - self._start) * 1000, 2)


class Timings(dict[str, float]):
    """Milliseconds by step."""

    @contextmanager
    def of(self, step: str) -> Iterator[None]:
        watch = Stopwatch()
        try:
            yield
        finally:
            self[step] = watch.elapsed_ms


def _subsegment(name: str) -> AbstractContextManager[object]:
    # Outside Lambda there is no daemon to send to, and the X-Ray SDK is slow to import.
    if "LAMBDA_TASK_ROOT" not in os.environ:
        return nullcontext()
    return _tracer().provider.in_subsegment(f"## {name}")


@cache
def _tracer() -> Tracer:
    # No patching: it would put SQL and URLs into traces.
    return Tracer(service=SERVICE, auto_patch=False)
