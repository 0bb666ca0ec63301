"""PostgreSQL: one connection per process, which survives a freeze, a failover and a new password."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.rows import dict_row

from memoryops.platform.connection import Connection, ConnectionLost, Statement
from memoryops.platform.errors import SetupError, Unavailable, first_line

# AWS silently forgets a connection that is idle for 350 s, and a frozen process sends no keep-alives.
_MAX_IDLE_SECONDS = 240

_ON_A_REPLICA = (psycopg.errors.FeatureNotSupported, psycopg.errors.ReadOnlySqlTransaction)


class DatabaseDown(Unavailable):
    def __init__(self) -> None:
        super().__init__("The database is not available. Try again shortly.")


def connect(url: str) -> psycopg.Connection[dict[str, Any]]:
    return psycopg.connect(
        url,
        autocommit=True,
        row_factory=dict_row,
        prepare_threshold=None,
        client_encoding="utf8",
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
        self._deadline: float | None = None

    def start(self, statements: Sequence[Statement]) -> None:
        """Sends a transaction's first batch. A connection that died while idle is replaced."""
        idle_seconds, self._last_used = time.time() - self._last_used, time.time()
        if idle_seconds < _MAX_IDLE_SECONDS:
            with suppress(DatabaseDown):
                return self.send(statements)
        self.close()
        self._connection = self._connect()
        return self.send(statements)

    def send(self, statements: Sequence[Statement]) -> None:
        """One round trip."""
        if self._connection is None or self._connection.is_closed:
            raise DatabaseDown
        try:
            self._connection.exchange(statements, self._deadline)
        except (ConnectionLost, *_ON_A_REPLICA) as error:
            self.close()
            raise DatabaseDown from error

    @contextmanager
    def deadline(self, seconds: float) -> Iterator[None]:
        """After this long the database counts as down. A server that hangs enforces no time-out itself."""
        self._deadline = time.monotonic() + seconds
        try:
            yield
        finally:
            self._deadline = None

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _connect(self) -> Connection:
        refusal = None
        if self._deadline is None or time.monotonic() < self._deadline:
            for url in self._urls():
                try:
                    return Connection(connect(url), prepare=self._prepare)
                except psycopg.Error as error:
                    refusal = error
                    if "password" not in str(error):  # libpq gives no code for a failed connection.
                        break
        raise DatabaseDown from refusal
