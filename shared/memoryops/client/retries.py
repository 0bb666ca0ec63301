"""When a request is sent again."""

from dataclasses import dataclass
from typing import Any

import httpx

from memoryops.client.errors import RateLimited, Unavailable, Unreachable
from memoryops.retries import retry_options

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


@dataclass(frozen=True)
class Retries:
    most: int = 3
    longest_wait: float = 60
    most_unanswered: int | None = None
    """A lower limit for a server that gives no answer at all."""

    def options(self, request: httpx.Request) -> dict[str, Any]:
        def is_worth_retrying(error: BaseException, attempts: int) -> bool:
            # A POST has an idempotency key, or only reads. A second edit or delete would answer differently.
            is_safe = (
                request.method not in ("PATCH", "DELETE")
                or isinstance(error, RateLimited)
                or isinstance(error.__context__, _NEVER_SENT)
            )
            if isinstance(error, Unreachable):
                return is_safe and attempts <= (self.most_unanswered or self.most)
            return is_safe and isinstance(error, RateLimited | Unavailable) and attempts <= self.most

        return retry_options(is_worth_retrying, longest_wait=lambda: self.longest_wait)
