"""Running SQL in an open transaction."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import sql

Row = dict[str, Any]
Connection = psycopg.Connection[Row]

STATEMENT_TIMEOUT = "25s"
# Keeps a statement's text under 16 KB, past which RDS Proxy pins the connection.
MAX_PARAMETERS = 2000


class Session:
    """Values are always bound, by name: `%(name)s`."""

    def __init__(self, connection: Connection, **always_bound: Any) -> None:
        self._connection = connection
        self._always_bound = always_bound

    def execute(self, query: str, /, **values: Any) -> int:
        """Returns the number of rows touched."""
        return self._connection.execute(query, self._always_bound | values).rowcount

    def rows(self, query: str, /, **values: Any) -> list[Row]:
        return self._connection.execute(query, self._always_bound | values).fetchall()

    def first(self, query: str, /, **values: Any) -> Row | None:
        return self._connection.execute(query, self._always_bound | values).fetchone()

    def one(self, query: str, /, **values: Any) -> Row:
        (row,) = self.rows(query, **values)
        return row

    def column(self, query: str, /, **values: Any) -> list[Any]:
        return [next(iter(row.values())) for row in self.rows(query, **values)]

    def insert(self, table: str, *rows: Mapping[str, Any]) -> None:
        """Inserts rows that share their columns."""
        if not rows:
            return
        columns = list(rows[0])
        head = sql.SQL("INSERT INTO {} ({}) VALUES ").format(
            sql.Identifier(table), sql.SQL(", ").join(map(sql.Identifier, columns))
        )
        placeholders = f"({', '.join(['%s'] * len(columns))})"
        for batch in _batches(rows, MAX_PARAMETERS // len(columns)):
            self._connection.execute(
                head.as_string() + ", ".join([placeholders] * len(batch)),
                [row[column] for row in batch for column in columns],
            )

    def lock(self, name: str) -> None:
        """Waits for a named lock in this workspace, and holds it until the transaction ends."""
        self.execute(
            "SELECT pg_advisory_xact_lock(hashtextextended(current_workspace() || %(name)s, 0))", name=name
        )

    @contextmanager
    def attempt(self, timeout: str = STATEMENT_TIMEOUT) -> Iterator[None]:
        """A step that may fail, or run out of time, without spoiling the transaction."""
        set_timeout = sql.SQL("SET LOCAL statement_timeout = {}")
        self._connection.execute(sql.SQL("SAVEPOINT attempt; ") + set_timeout.format(timeout))
        try:
            yield
        except Exception:
            self._connection.execute("ROLLBACK TO attempt; RELEASE attempt")
            raise
        self._connection.execute(sql.SQL("RELEASE attempt; ") + set_timeout.format(STATEMENT_TIMEOUT))


def _batches(rows: Sequence[Mapping[str, Any]], size: int) -> Iterator[Sequence[Mapping[str, Any]]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))
