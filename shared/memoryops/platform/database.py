"""PostgreSQL: one connection per process, which survives a freeze, a failover and a new password."""

import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast
from uuid import UUID

import psycopg
from psycopg.rows import dict_row

from memoryops.platform.errors import SetupError, Unavailable, first_line
from memoryops.platform.session import LOCK_ID, STATEMENT_TIMEOUT, WRITE_LOCK, Connection, LockMode, Row

# AWS silently forgets a connection that is idle for 350 s, and a frozen process sends no keep-alives.
_MAX_IDLE_SECONDS = 240

# SET LOCAL, not set_config(), which would pin the connection in RDS Proxy.
_AS_TENANT = (
    "SET LOCAL ROLE memoryops_app; SET LOCAL memoryops.workspace = '{workspace_id}';"
    f" SET LOCAL statement_timeout = '{STATEMENT_TIMEOUT}'"
)
# One round trip. READ WRITE fails on a server that a failover has made a replica.
# Every query has an index. Without that last setting, a plan made while a table was small would not use it.
_BEGIN = (
    "BEGIN READ WRITE; {as_tenant}; SET LOCAL synchronous_commit = {durable};"
    " SET LOCAL jit = off; SET LOCAL timezone = 'UTC'; SET LOCAL enable_seqscan = off"
)

_WRITE_LOCK_ID = LOCK_ID.format(f"'{WRITE_LOCK}'")
_LOCKING: dict[LockMode | None, str] = {
    None: "",
    "shared": f"; SELECT pg_advisory_xact_lock_shared({_WRITE_LOCK_ID})",
    "exclusive": f"; SELECT pg_advisory_xact_lock({_WRITE_LOCK_ID})",
}
_ON_A_REPLICA = (psycopg.errors.FeatureNotSupported, psycopg.errors.ReadOnlySqlTransaction)


class DatabaseDown(Unavailable):
    def __init__(self) -> None:
        super().__init__("The database is not available. Try again shortly.")


def connect(url: str, *, prepare: bool = False) -> Connection:
    """Even with `prepare`, only the statements that ask for it are prepared."""
    return Connection.connect(
        url,
        autocommit=True,
        row_factory=dict_row,
        prepare_threshold=sys.maxsize if prepare else None,
        connect_timeout=2,
        tcp_user_timeout=3000,
    )


@contextmanager
def setting_up(what: str) -> Iterator[None]:
    """Turns the database's complaint into one line for whoever runs the program."""
    try:
        yield
    except psycopg.Error as error:
        # The driver's own complaint about a malformed URL quotes it, password included.
        is_about_url = isinstance(error, psycopg.ProgrammingError) and not error.sqlstate
        reason = "MEMORYOPS_DATABASE_URL is not a PostgreSQL URL" if is_about_url else first_line(error)
        raise SetupError(f"Cannot {what}: {reason}.") from None


class Database:
    def __init__(self, urls: Callable[[], Iterable[str]], *, prepare: bool = False) -> None:
        """`urls` is asked at each new connection. The next one is tried only if a password is refused."""
        self._urls = urls
        self._prepare = prepare
        self._connection: Connection | None = None
        self._last_used = 0.0
        self._out_of_time = threading.Event()

    @contextmanager
    def begin(
        self, workspace_id: UUID | None, *, durable: bool = True, write_lock: LockMode | None = None
    ) -> Iterator[Connection]:
        """A transaction that sees only this workspace's rows; with None, no rows at all.

        Without `durable` the commit does not wait for the disk: for work that is redone if it is lost.
        """
        with self._rolling_back():
            begin = _BEGIN.format(as_tenant=_as_tenant(workspace_id), durable=durable)
            connection = cast("Connection", self._start(begin + _LOCKING[write_lock]).connection)
            yield connection
            if connection.info.transaction_status == psycopg.pq.TransactionStatus.INERROR:
                # PostgreSQL would answer the COMMIT with a rollback and no error.
                raise RuntimeError("a database error was swallowed outside Session.attempt")
            connection.commit()

    def at_once(self, workspace_id: UUID | None, script: str, /, **values: Any) -> list[Row]:
        """A whole transaction in one round trip, which gives the rows of its last statement.

        It may run twice if the connection breaks.
        """
        with self._rolling_back():
            whole = f"SET TRANSACTION READ WRITE; {_as_tenant(workspace_id)}; {script}"
            cursor = self._start(whole, values | {"workspace_id": workspace_id}).set_result(-1)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def deadline(self, seconds: float) -> Iterator[None]:
        """After this long the database counts as down. A server that hangs enforces no time-out itself."""
        timer = threading.Timer(seconds, self._cut_off)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            self._out_of_time.clear()

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    @contextmanager
    def _rolling_back(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            connection = self._connection
            if connection is not None:
                with suppress(psycopg.Error):
                    connection.rollback()
            if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
                self.close()
            if isinstance(error, psycopg.Error) and (connection is None or connection.closed):
                raise DatabaseDown from error
            if isinstance(error, psycopg.OperationalError):
                raise Unavailable("The database could not finish this. Try again shortly.") from error
            raise

    def _start(self, script: str, values: dict[str, Any] | None = None) -> psycopg.Cursor[Row]:
        idle_seconds, self._last_used = time.time() - self._last_used, time.time()
        if self._connection is not None and idle_seconds < _MAX_IDLE_SECONDS:
            # A connection that died since its last use fails here, before any work.
            with suppress(DatabaseDown):
                return self._send(self._connection, script, values)
        self.close()
        self._connection = self._connect()
        return self._send(self._connection, script, values)

    def _send(
        self, connection: Connection, script: str, values: dict[str, Any] | None
    ) -> psycopg.Cursor[Row]:
        self._check_time()
        try:
            # The driver quotes the values, since the server binds none in a script of several statements.
            return psycopg.ClientCursor(connection).execute(script, values)
        except psycopg.Error as error:
            if not (connection.closed or isinstance(error, _ON_A_REPLICA)):
                raise
            self.close()
            raise DatabaseDown from error

    def _connect(self) -> Connection:
        self._check_time()
        refusal = None
        for url in self._urls():
            try:
                return connect(url, prepare=self._prepare)
            except psycopg.OperationalError as error:
                # libpq gives no code for a failed connection.
                if "password" not in str(error):
                    raise
                refusal = error
        raise DatabaseDown from refusal

    def _check_time(self) -> None:
        if self._out_of_time.is_set():
            raise DatabaseDown

    def _cut_off(self) -> None:
        self._out_of_time.set()
        if (connection := self._connection) is not None:
            with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as line:
                line.shutdown(socket.SHUT_RDWR)


def _as_tenant(workspace_id: UUID | None) -> str:
    return _AS_TENANT.format(workspace_id=workspace_id.hex if workspace_id else "")
