"""Named queries. Each is installed as a stored function, so PostgreSQL plans it once for each connection.

Prepared statements would do the same, but they cannot be shared behind RDS Proxy.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from memoryops.platform.canonical import sha256_of_text

QUERIES: dict[str, "Query"] = {}
"""By function name. Each comes after the queries that it calls."""

_PLACEHOLDER = re.compile(r"%\((\w+)\)s|%%")


class Numbered(NamedTuple):
    sql: bytes
    parameters: tuple[str, ...]


@lru_cache(maxsize=500)
def numbered(sql: str) -> Numbered:
    """Turns `%(name)s` placeholders into PostgreSQL's `$1`, `$2` and so on."""
    numbers: dict[str, int] = {}

    def number(found: re.Match[str]) -> str:
        return f"${numbers.setdefault(found[1], len(numbers) + 1)}" if found[1] else "%"

    return Numbered(_PLACEHOLDER.sub(number, sql).encode(), tuple(numbers))


class Query:
    """One statement of a hot path, defined at the top level of a module.

    It has one plan for all values, and must list its columns: a `*` would change with the table.
    """

    def __init__(self, name: str, sql: str) -> None:
        self.body = numbered(sql)
        # A changed query gets a new function, so the old and the new program both work during a deploy.
        self.function = f"{name}_{sha256_of_text(sql)[:10]}"
        self.sql = f"SELECT * FROM {self.call()}"
        QUERIES[self.function] = self

    def call(self, **arguments: str) -> str:
        """SQL that calls it from another query. A parameter that is not given is passed through by name."""
        given = (arguments.get(name, f"%({name})s") for name in self.body.parameters)
        return f"queries.{self.function}({', '.join(given)})"


def insertion(table: str, columns: Iterable[str]) -> str:
    """SQL that inserts `%(rows)s`, a JSON array, into the current workspace's part of a table."""
    names = ", ".join(columns)
    return f"""INSERT INTO {table} AS stored (workspace_id, {names})
               SELECT %(workspace_id)s::uuid, {names}
               FROM json_populate_recordset(NULL::{table}, %(rows)s::json) t"""


class Insert(Query):
    """A named query for `Session.insert`."""

    def __init__(self, table: str, columns: Iterable[str]) -> None:
        super().__init__(f"add_{table}", insertion(table, columns))
