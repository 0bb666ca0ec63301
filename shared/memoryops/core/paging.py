"""Keyset paging: a cursor holds the last row's place in the order, so no row is skipped or repeated."""

import base64
import json
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import Field, TypeAdapter
from pydantic_core import to_json, to_jsonable_python

from memoryops.core.fields import Id, Text
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.platform.errors import InvalidRequest
from memoryops.platform.session import Row

# A page of large rows ends early, so that it fits a Lambda's answer even when escaping doubles it.
MAX_PAGE_BYTES = 2_900_000

ItemT = TypeVar("ItemT")
Cursor = Annotated[Text, Field(min_length=1, max_length=8192)]
Direction = Literal["asc", "desc"]


class PageRequest(Request):
    after: Cursor | None = Field(None, description="The `next_cursor` of the page before.")
    limit: int = Field(20, ge=1, le=100)


class Page(Reply, Generic[ItemT]):
    items: list[ItemT]
    next_cursor: str | None


class Lines(Reply):
    """A page of JSONL."""

    lines: list[str]
    next_cursor: str | None


@dataclass(frozen=True)
class Order:
    """Columns that together are unique, each with the type that its value in a cursor must have."""

    columns: dict[str, Any]
    direction: Direction = "desc"


NEWEST_FIRST = Order({"id": Id})
OLDEST_FIRST = Order({"id": Id}, "asc")


def fetch_page(
    tx: Transaction, request: PageRequest, order: Order, select: str, /, **values: Any
) -> tuple[list[Row], str | None]:
    """One page of the rows of `select`, and the cursor of the next page if there is one."""
    after = "true"
    if request.after is not None:
        place = {f"after_{name}": value for name, value in read_cursor(request.after, order).items()}
        beyond = "<" if order.direction == "desc" else ">"
        after = f"({', '.join(order.columns)}) {beyond} ({', '.join(f'%({name})s' for name in place)})"
        values |= place
    order_by = ", ".join(f"{name} {order.direction}" for name in order.columns)
    rows = tx.rows(
        f"SELECT * FROM ({select}) page WHERE {after} ORDER BY {order_by} LIMIT %(limit)s",
        limit=request.limit + 1,
        **values,
    )
    return page_of(rows, request.limit, order)


def page_of(rows: list[Row], limit: int, order: Order) -> tuple[list[Row], str | None]:
    """Of one row more than the limit, if there were that many."""
    sizes = accumulate(len(to_json(row, bytes_mode="hex")) for row in rows[:limit])
    page = rows[: max(1, sum(size <= MAX_PAGE_BYTES for size in sizes))]
    return page, cursor_after(page[-1], order) if len(rows) > len(page) else None


def cursor_after(row: Row, order: Order) -> str:
    place = to_jsonable_python({name: row[name] for name in order.columns})
    return base64.urlsafe_b64encode(json.dumps([order.direction, place]).encode()).decode().rstrip("=")


def read_cursor(cursor: str, order: Order) -> Row:
    try:
        direction, place = json.loads(base64.urlsafe_b64decode(cursor + "=="))
        if direction == order.direction:
            return {
                name: TypeAdapter(kind).validate_python(place[name]) for name, kind in order.columns.items()
            }
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise InvalidRequest("after: not a cursor of this list in this order")
