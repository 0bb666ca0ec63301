"""Queries on the operation history. The same SQL runs on PostgreSQL and on an archive's SQLite file."""

import math
from bisect import bisect_left
from collections import Counter
from datetime import datetime
from itertools import accumulate
from typing import Annotated, Any, Protocol, Self, get_args
from uuid import UUID

from pydantic import Field

from memoryops.core.fields import Id, Label, Moment, Namespace, Tags, Text, UpperMoment
from memoryops.core.paging import Direction, Order, Page, PageRequest, page_of, read_cursor
from memoryops.core.schema import Reply, Request
from memoryops.domain.refs import MemoryId
from memoryops.ledger.entries import REPORTED, Verb, with_details
from memoryops.ledger.keys import key
from memoryops.platform.session import Row

# A filter's rarity is judged by how far back its entries reach within this many.
_SAMPLE = 300
_KEYED = ("operation", "name", "actor", "namespace", "user_id", "session_id", "error")


class HistoryStore(Protocol):
    @property
    def entries_about(self) -> str:
        """SQL for the `entry_id` and `occurred_at` of the entries that name the memory asked for."""

    def rows(self, query: str, /, **values: Any) -> list[Row]:
        """With `%(workspace_id)s` bound."""


class HistoryFilter(Request):
    operation: Verb | None = None
    name: Label | None = Field(None, description=f"`{REPORTED}` finds all that clients reported.")
    actor: Label | None = None
    namespace: Namespace | None = None
    memory_id: MemoryId | None = Field(None, description="Also finds the reads that returned it.")
    user_id: Label | None = None
    session_id: Label | None = None
    tags: Tags = Field([], description="An entry must have all of these.")
    metadata: list[Annotated[Text, Field(pattern="=")]] = Field([], max_length=10, description="`key=value`")
    success: bool | None = None
    error: Label | None = Field(None, description="An error's code.")
    min_duration_ms: float | None = Field(None, ge=0)
    since: Moment | None = None
    until: UpperMoment | None = None

    @property
    def keys(self) -> list[int]:
        terms = [
            *((name, getattr(self, name)) for name in _KEYED),
            ("success", "false" if self.success is False else None),
            *(("tag", tag) for tag in self.tags),
            *(("metadata", pair) for pair in self.metadata),
        ]
        return [key(name, value) for name, value in terms if value is not None]


class HistoryRequest(PageRequest, HistoryFilter):
    direction: Direction = "desc"


class HistoryEntry(Reply):
    id: UUID
    operation: Verb
    name: str
    actor: str
    reported_by_client: bool
    namespace: str | None
    memory_id: UUID | None
    memory_ids: list[UUID] = Field(description="All that it wrote or returned.")
    query_id: UUID | None
    user_id: str | None
    session_id: str | None
    tags: list[str]
    metadata: dict[str, Any]
    success: bool
    error: str | None
    duration_ms: float
    timestamp: datetime

    @classmethod
    def of(cls, row: Row) -> Self:
        targets = {row["target_type"]: row["target_id"]}
        return cls.model_validate(
            row
            | {
                "name": row["name"] or row["action"],
                "reported_by_client": row["action"] == REPORTED,
                "memory_id": targets.get("memory"),
                "memory_ids": list(row["versions"]),
                "query_id": targets.get("query"),
                "tags": row["tags"] or [],
                "metadata": row["diff"] or {},
                "success": row["error"] is None,
                "error": row["message"] or row["error"],
                "timestamp": row["occurred_at"],
            }
        )


class Latency(Reply):
    """In milliseconds. Percentiles are by nearest rank."""

    mean: float
    p50: float
    p95: float
    p99: float
    max: float


class HistoryStats(Reply):
    total: int
    succeeded: int
    failed: int
    success_rate: float | None
    by_operation: dict[Verb, int]
    latency_ms: Latency | None


def page(database: HistoryStore, request: HistoryRequest) -> Page[HistoryEntry]:
    order = Order({"occurred_at": Moment, "id": Id}, request.direction)
    selection = _Selection(database, request)
    if request.after:
        place = read_cursor(request.after, order)
        beyond = "<" if request.direction == "desc" else ">"
        selection.add(f"({', '.join(selection.order)}) {beyond} (%(occurred_at)s, %(id)s)", **place)
    order_by = ", ".join(f"{column} {request.direction}" for column in selection.order)
    rows = database.rows(
        with_details(f"SELECT e.* FROM {selection.sql} ORDER BY {order_by} LIMIT {request.limit + 1}")
        + f" ORDER BY occurred_at {request.direction}, id {request.direction}",
        **selection.values,
    )
    shown, cursor = page_of(rows, request.limit, order)
    return Page[HistoryEntry](items=[HistoryEntry.of(row) for row in shown], next_cursor=cursor)


def stats(database: HistoryStore, request: HistoryFilter) -> HistoryStats:
    selection = _Selection(database, request)
    operations, durations, failed = dict.fromkeys(get_args(Verb), 0), Counter[float](), 0
    for row in database.rows(
        f"""SELECT operation, duration_ms, count(*) AS entries, count(error) AS failed
            FROM {selection.sql} GROUP BY operation, duration_ms""",
        **selection.values,
    ):
        operations[row["operation"]] += row["entries"]
        durations[row["duration_ms"]] += row["entries"]
        failed += row["failed"]
    total = durations.total()
    return HistoryStats(
        total=total,
        succeeded=total - failed,
        failed=failed,
        success_rate=round(1 - failed / total, 6) if total else None,
        by_operation=operations,
        latency_ms=_latency(durations) if total else None,
    )


class _Selection:
    """Walks the entries of the memory or of the rarest key, and looks each up under the other keys."""

    def __init__(self, database: HistoryStore, wanted: HistoryFilter) -> None:
        keys = wanted.keys
        if len(keys) > 1:
            keys.sort(key=lambda each: _reach(database, each))
        self.values: Row = {}
        self._conditions = ["e.workspace_id = %(workspace_id)s"]
        self._tables, self.order = "ledger_entries e", ("e.occurred_at", "e.id")
        if keys or wanted.memory_id:
            # A CROSS JOIN fixes the order for SQLite.
            walked = database.entries_about if wanted.memory_id else "ledger_keys"
            self._tables = f"{walked} k CROSS JOIN ledger_entries e"
            self.order = ("k.occurred_at", "k.entry_id")
            self.add(
                "e.id = k.entry_id", memory_id=wanted.memory_id, memory_key=key("about", wanted.memory_id)
            )
        if keys and not wanted.memory_id:
            self.add("k.workspace_id = %(workspace_id)s AND k.key = %(key)s", key=keys.pop(0))
        for place, other in enumerate(keys):
            self.add(
                f"""(SELECT true FROM ledger_keys o
                     WHERE o.workspace_id = %(workspace_id)s AND o.key = %(key{place})s
                       AND o.occurred_at = k.occurred_at AND o.entry_id = k.entry_id)""",
                **{f"key{place}": other},
            )
        bounds = {
            "since": f"{self.order[0]} >=",
            "until": f"{self.order[0]} <=",
            "min_duration_ms": "duration_ms >=",
        }
        for name, comparison in bounds.items():
            if (value := getattr(wanted, name)) is not None:
                self.add(f"{comparison} %({name})s", **{name: value})
        if wanted.success:
            self.add("error IS NULL")

    def add(self, condition: str, **values: object) -> None:
        self._conditions.append(condition)
        self.values |= values

    @property
    def sql(self) -> str:
        return f"{self._tables} WHERE {' AND '.join(self._conditions)}"


def _reach(database: HistoryStore, asked: int) -> tuple[int, str]:
    (row,) = database.rows(
        f"""SELECT count(*) AS found, min(occurred_at) AS oldest FROM (
                SELECT occurred_at FROM ledger_keys WHERE workspace_id = %(workspace_id)s AND key = %(key)s
                ORDER BY occurred_at DESC LIMIT {_SAMPLE}) latest""",
        key=asked,
    )
    return row["found"], str(row["oldest"])


def _latency(durations: Counter[float]) -> Latency:
    values, total = sorted(durations), durations.total()
    ranks = list(accumulate(durations[value] for value in values))
    percentiles = {
        f"p{share}": values[bisect_left(ranks, math.ceil(total * share / 100))] for share in (50, 95, 99)
    }
    mean = math.fsum(value * count for value, count in durations.items()) / total
    return Latency(mean=round(mean, 3), max=values[-1], **percentiles)
