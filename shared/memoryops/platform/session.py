"""Running SQL in an open transaction."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, Literal
from uuid import UUID

import psycopg
from psycopg import sql
from psycopg.rows import RowFactory, dict_row, tuple_row

Row = dict[str, Any]
Settings = tuple[tuple[str, str], ...]
"""The server's, by name."""

STATEMENT_TIMEOUT = "25s"
# Keeps a statement's text under 16 KB, past which RDS Proxy pins the connection.
MAX_PARAMETERS = 2000
_CURSORS_KEPT = 100

# The number of this workspace's advisory lock with a given name.
LOCK_ID = "hashtextextended(current_workspace() || {}, 0)"
LOCK = f"SELECT pg_advisory_xact_lock({LOCK_ID.format('%(lock)s')})"

WRITE_LOCK = "writes"
"""Every write holds this lock shared. An erasure holds it exclusively, so that no write overlaps it."""
LockMode = Literal["shared", "exclusive"]

# Hides the array's length from the planner, which would else plan a prepared statement anew each time.
IDS = "(SELECT %(ids)s::uuid[])::uuid[]"


class Prepared(str):
    """A statement of a hot path, which the server parses and plans once, where the connection allows that.

    Its plan must be good whatever the values are, and however the tables grow.
    """


class Connection(psycopg.Connection[Row]):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.cursor_for = lru_cache(_CURSORS_KEPT)(self._cursor_for)

    def _cursor_for(self, query: Prepared) -> tuple[psycopg.Cursor[Any], Prepared]:
        """A cursor that is given the very same string again keeps its adapters, which are slow to set up."""
        return self.cursor(binary=True), query


class Session:
    """Values are always bound, by name: `%(name)s`."""

    def __init__(self, connection: Connection, **always_bound: Any) -> None:
        self._connection = connection
        self._always_bound = always_bound

    def execute(self, query: str, /, **values: Any) -> int:
        """Returns the number of rows touched."""
        return self._run(query, values).rowcount

    def rows(self, query: str, /, **values: Any) -> list[Row]:
        return self._run(query, values).fetchall()

    def first(self, query: str, /, **values: Any) -> Row | None:
        return self._run(query, values).fetchone()

    def tuples(self, query: str, /, **values: Any) -> list[Any]:
        """Quicker than `rows`, for a hot path."""
        return self._run(query, values, tuple_row).fetchall()

    def one(self, query: str, /, **values: Any) -> Row:
        (row,) = self.rows(query, **values)
        return row

    def column(self, query: str, /, **values: Any) -> list[Any]:
        return [next(iter(row.values())) for row in self.rows(query, **values)]

    def insert(self, table: str, *rows: Mapping[str, Any]) -> None:
        """Inserts rows that share their columns."""
        if not rows:
            return
        columns = tuple(rows[0])
        for batch in _batches(rows, MAX_PARAMETERS // len(columns)):
            statement = _insert_statement(table, columns, len(batch))
            self._run(statement, [row[column] for row in batch for column in columns])

    def lock(self, name: str) -> None:
        """Waits for a named lock in this workspace, and holds it until the transaction ends."""
        self.execute(Prepared(LOCK), lock=name)

    def lock_shared(self, name: str) -> None:
        self.execute(Prepared(LOCK.replace("xact_lock", "xact_lock_shared")), lock=name)

    @contextmanager
    def attempt(self, timeout: str = STATEMENT_TIMEOUT, settings: Settings = ()) -> Iterator[None]:
        """A step that may fail, or run out of time, without spoiling the transaction."""
        enter, leave = _around_attempt(timeout, settings)
        self._connection.execute(enter, prepare=False)
        try:
            yield
        except Exception:
            self._connection.execute("ROLLBACK TO attempt; RELEASE attempt", prepare=False)
            raise
        self._connection.execute(leave, prepare=False)

    def _run(
        self, query: str, values: Row | list[Any], row_factory: RowFactory[Any] = dict_row
    ) -> psycopg.Cursor[Any]:
        is_prepared = isinstance(query, Prepared)
        cursor, query = (
            self._connection.cursor_for(query) if is_prepared else (self._connection.cursor(), query)
        )
        cursor.row_factory = row_factory
        bound = self._always_bound | values if isinstance(values, dict) else values
        return cursor.execute(query, bound, prepare=is_prepared)


def ours(table: str) -> str:
    """That a row is this workspace's, beside a look-up by its key.

    No index can serve it. The planner takes a young workspace for empty, and would read all of it instead.
    """
    return f"({table}.workspace_id = %(workspace_id)s) IS TRUE"


def id_array(ids: Iterable[UUID]) -> str:
    """For `::uuid[]`. The driver takes ten times as long over a list."""
    return f"{{{','.join([each.hex for each in ids])}}}"


@lru_cache(maxsize=100)
def _insert_statement(table: str, columns: tuple[str, ...], rows: int) -> str:
    head = sql.SQL("INSERT INTO {} ({}) VALUES ").format(
        sql.Identifier(table), sql.SQL(", ").join(map(sql.Identifier, columns))
    )
    statement = head.as_string() + ", ".join([f"({', '.join(['%s'] * len(columns))})"] * rows)
    return Prepared(statement) if rows == 1 else statement


@cache
def _around_attempt(timeout: str, settings: Settings) -> tuple[str, str]:
    chosen = (
        f"SET LOCAL {name} = {sql.quote(value)}"
        for name, value in (("statement_timeout", timeout), *settings)
    )
    usual = (f"SET LOCAL {name} TO DEFAULT" for name, _ in settings)
    return (
        "; ".join(["SAVEPOINT attempt", *chosen]),
        "; ".join(["RELEASE attempt", f"SET LOCAL statement_timeout = '{STATEMENT_TIMEOUT}'", *usual]),
    )


def _batches(rows: Sequence[Mapping[str, Any]], size: int) -> Iterator[Sequence[Mapping[str, Any]]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))
