"""PostgreSQL: one connection per process, and transactions bound to a workspace."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from uuid import UUID

import psycopg
from psycopg import sql
from psycopg.rows import dict_row

from memoryops.platform.errors import Unavailable

Row = dict[str, Any]
Connection = psycopg.Connection[Row]

STATEMENT_TIMEOUT = "25s"
MAX_PARAMETERS = 65_535

# SET LOCAL, not set_config(), which would pin the connection in RDS Proxy. One round trip.
_BEGIN = sql.SQL(
    "BEGIN; SET LOCAL ROLE memoryops_app; SET LOCAL memoryops.workspace = {};"
    " SET LOCAL statement_timeout = {}; SET LOCAL synchronous_commit = {}; SET LOCAL jit = off;"
    " SET LOCAL timezone = 'UTC'"
)


def connect(url: str) -> Connection:
    return psycopg.connect(
        url, autocommit=True, row_factory=dict_row, prepare_threshold=None, connect_timeout=3
    )


class Session:
    """Runs SQL in an open transaction. Values are always bound, by name: `%(name)s`."""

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


class Database:
    def __init__(self, url: str) -> None:
        self._url = url
        self._connection: Connection | None = None

    @contextmanager
    def begin(self, workspace_id: UUID | None, *, durable: bool = True) -> Iterator[Connection]:
        """A transaction that sees only this workspace's rows; with None, no rows at all.

        Without `durable` the commit does not wait for the disk: for work that is redone if it is lost.
        """
        begin = _BEGIN.format(str(workspace_id or ""), STATEMENT_TIMEOUT, "on" if durable else "off")
        try:
            connection = self._start(begin)
            try:
                yield connection
            except BaseException:
                with suppress(psycopg.Error):
                    connection.rollback()
                raise
            if connection.info.transaction_status == psycopg.pq.TransactionStatus.INERROR:
                # PostgreSQL answers this COMMIT with a rollback and no error.
                connection.rollback()
                raise RuntimeError("a database error was swallowed outside Session.attempt")
            connection.commit()
        except psycopg.OperationalError as error:
            raise Unavailable("The database is not available. Try again shortly.") from error

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _start(self, begin: sql.Composed) -> Connection:
        if self._connection is not None:
            # A connection that died while the process was idle or frozen fails here, before any work.
            with suppress(psycopg.Error):
                self._connection.execute(begin)
                return self._connection
            self.close()
        self._connection = connect(self._url)
        self._connection.execute(begin)
        return self._connection


def _batches(rows: Sequence[Mapping[str, Any]], size: int) -> Iterator[Sequence[Mapping[str, Any]]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))
