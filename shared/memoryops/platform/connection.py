"""A connection that sends a batch of statements in one round trip, with libpq's pipeline mode.

psycopg's own pipeline writes to the socket for each statement, and its cursors cost more than our queries.
"""

import select
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg.adapt import PyFormat, Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus, Format
from psycopg.pq.abc import PGresult

from memoryops.platform.queries import Query, numbered


@dataclass(eq=False)
class Statement:
    query: Query | str
    values: Mapping[str, Any]
    answer: PGresult | None = None
    """Set once it has succeeded."""


class ConnectionLost(Exception):
    pass


class Connection:
    def __init__(self, driver: psycopg.Connection[Any], *, prepare: bool) -> None:
        self._driver = driver
        self._pq = driver.pgconn
        self._dumper = Transformer(driver)
        self._prepared: set[Query] | None = set() if prepare else None
        self._pq.enter_pipeline_mode()

    def exchange(self, statements: Sequence[Statement], deadline: float | None) -> None:
        """Runs the statements in order. The first that fails is raised, and the rest are skipped."""
        try:
            expected = self._send(statements)
            results = self._receive(deadline)
        except BaseException as error:
            self.close()  # Half of an exchange leaves it unusable.
            if isinstance(error, psycopg.OperationalError):
                raise ConnectionLost from error
            raise
        for each, result in zip(expected, results, strict=True):
            if result.status == ExecStatus.FATAL_ERROR:
                raise error_from_result(result)
            if isinstance(each, Statement):
                each.answer = result
            elif self._prepared is not None:
                self._prepared.add(each)

    @property
    def is_closed(self) -> bool:
        return self._driver.closed

    def close(self) -> None:
        self._driver.close()

    def _send(self, statements: Sequence[Statement]) -> list[Statement | Query]:
        """Returns what each result will belong to: a statement, or a query that is being prepared."""
        pq, expected = self._pq, list[Statement | Query]()
        for statement in statements:
            query = statement.query
            sql, names = numbered(query.sql if isinstance(query, Query) else query)
            values = [statement.values[name] for name in names]
            formats = [PyFormat.BINARY if isinstance(each, bytes) else PyFormat.TEXT for each in values]
            dumped = self._dumper.dump_sequence(values, formats)
            if isinstance(query, Query) and self._prepared is not None:
                if query not in self._prepared and query not in expected:
                    pq.send_prepare(query.function.encode(), sql)
                    expected.append(query)
                pq.send_query_prepared(query.function.encode(), dumped, self._dumper.formats, Format.BINARY)
            else:
                # A function knows its parameters' types.
                types = None if isinstance(query, Query) else self._dumper.types
                pq.send_query_params(sql, dumped, types, self._dumper.formats, Format.BINARY)
            expected.append(statement)
        pq.pipeline_sync()
        return expected

    def _receive(self, deadline: float | None) -> list[PGresult]:
        pq, results = self._pq, list[PGresult]()
        while pq.flush():
            self._wait(select.POLLIN | select.POLLOUT, deadline)
        while True:
            while pq.is_busy():
                self._wait(select.POLLIN, deadline)
            if (result := pq.get_result()) is None:
                if self.is_closed:
                    raise ConnectionLost
            elif result.status == ExecStatus.PIPELINE_SYNC:
                return results
            else:
                results.append(result)

    def _wait(self, events: int, deadline: float | None) -> None:
        socket = select.poll()
        socket.register(self._pq.socket, events)
        if not socket.poll(deadline and max(deadline - time.monotonic(), 0) * 1000):
            raise ConnectionLost
        self._pq.consume_input()
