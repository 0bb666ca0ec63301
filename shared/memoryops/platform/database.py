"""PostgreSQL: one connection per process, which survives a freeze, a failover and a new password."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

import psycopg
from psycopg import sql
from psycopg.rows import dict_row

from memoryops.platform.errors import Unavailable
from memoryops.platform.session import STATEMENT_TIMEOUT, Connection

# AWS silently forgets a connection that is idle for 350 s, and a frozen process sends no keep-alives.
_MAX_IDLE_SECONDS = 240

# SET LOCAL, not set_config(), which would pin the connection in RDS Proxy. One round trip.
# READ WRITE fails on a server that a failover has made a replica.
_BEGIN = sql.SQL(
    "BEGIN READ WRITE; SET LOCAL ROLE memoryops_app; SET LOCAL memoryops.workspace = {};"
    " SET LOCAL statement_timeout = {}; SET LOCAL synchronous_commit = {}; SET LOCAL jit = off;"
    " SET LOCAL timezone = 'UTC'"
)


class DatabaseDown(Unavailable):
    def __init__(self) -> None:
        super().__init__("The database is not available. Try again shortly.")


def connect(url: str) -> Connection:
    return psycopg.connect(
        url,
        autocommit=True,
        row_factory=dict_row,
        prepare_threshold=None,
        connect_timeout=2,
        tcp_user_timeout=3000,
    )


class Database:
    def __init__(self, urls: Callable[[], Iterable[str]]) -> None:
        """`urls` is asked at each new connection. The next one is tried only if a password is refused."""
        self._urls = urls
        self._connection: Connection | None = None
        self._last_used = 0.0
        self._out_of_time = threading.Event()

    @contextmanager
    def begin(self, workspace_id: UUID | None, *, durable: bool = True) -> Iterator[Connection]:
        """A transaction that sees only this workspace's rows; with None, no rows at all.

        Without `durable` the commit does not wait for the disk: for work that is redone if it is lost.
        """
        begin = _BEGIN.format(str(workspace_id or ""), STATEMENT_TIMEOUT, "on" if durable else "off")
        connection = self._start(begin)
        try:
            yield connection
            if connection.info.transaction_status == psycopg.pq.TransactionStatus.INERROR:
                # PostgreSQL would answer the COMMIT with a rollback and no error.
                raise RuntimeError("a database error was swallowed outside Session.attempt")
            connection.commit()
        except BaseException as error:
            with suppress(psycopg.Error):
                connection.rollback()
            if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
                self.close()
            if isinstance(error, psycopg.Error) and connection.closed:
                raise DatabaseDown from error
            if isinstance(error, psycopg.OperationalError):
                raise Unavailable("The database could not finish this. Try again shortly.") from error
            raise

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

    def _start(self, begin: sql.Composed) -> Connection:
        idle_seconds, self._last_used = time.time() - self._last_used, time.time()
        if self._connection is not None and idle_seconds < _MAX_IDLE_SECONDS:
            # A connection that died since its last use fails here, before any work.
            with suppress(psycopg.Error):
                return self._begun(self._connection, begin)
        self.close()
        try:
            self._connection = self._connect()
            return self._begun(self._connection, begin)
        except psycopg.Error as error:
            self.close()
            raise DatabaseDown from error

    def _begun(self, connection: Connection, begin: sql.Composed) -> Connection:
        self._check_time()
        connection.execute(begin)
        return connection

    def _connect(self) -> Connection:
        self._check_time()
        refusal = None
        for url in self._urls():
            try:
                return connect(url)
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
