"""The OpenSearch server: connecting to it, and what its failures mean."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from memoryops.platform.errors import Unavailable

if TYPE_CHECKING:
    from opensearchpy import OpenSearch

TIMEOUT_SECONDS = 2
# After a failed connection, callers fail at once for this long instead of each waiting out the time-out.
PAUSE_SECONDS = 3


class IndexUnavailable(Unavailable):
    pass


class SearchServer:
    def __init__(self, url: str, signer: Callable[[], object] | None = None) -> None:
        self._url = url
        self._signer = signer
        self._paused_until = 0.0

    @contextmanager
    def calling(self) -> Iterator["OpenSearch"]:
        # Imported late: functions that only leave work for the index are deployed without the client.
        from opensearchpy import exceptions

        if time.monotonic() < self._paused_until:
            raise IndexUnavailable("OpenSearch cannot be reached.")
        try:
            yield self._client
        except exceptions.ConnectionError as error:
            self._paused_until = time.monotonic() + PAUSE_SECONDS
            raise IndexUnavailable("OpenSearch cannot be reached.") from error
        except exceptions.TransportError as error:
            raise IndexUnavailable(f"OpenSearch answered {error.status_code}.") from error

    def warm_up(self) -> None:
        _ = self._client

    @cached_property
    def _client(self) -> "OpenSearch":
        from opensearchpy import OpenSearch, Urllib3HttpConnection

        # Its warnings quote requests, and so the words of memories.
        logging.getLogger("opensearch").disabled = True
        signed: dict[str, Any] = {"http_auth": self._signer()} if self._signer else {}
        return OpenSearch(
            self._url,
            connection_class=Urllib3HttpConnection,
            timeout=TIMEOUT_SECONDS,
            # Once, for a connection that died while the process was frozen.
            max_retries=1,
            **signed,
        )
