"""When a request is sent again."""

import random
from dataclasses import dataclass

import httpx

from memoryops.client.errors import RateLimited, Unavailable, Unreachable, error_of, origin_of

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


@dataclass(frozen=True)
class Retries:
    most: int = 3
    longest_wait: float = 60
    most_unanswered: int | None = None
    """A lower limit for a server that gives no answer at all."""

    def wait_after(
        self, request: httpx.Request, outcome: httpx.Response | httpx.RequestError, tried: int
    ) -> float:
        """The seconds until the next attempt. Raises the failure if there is to be none."""
        if isinstance(outcome, httpx.Response):
            error = error_of(outcome)
            is_passing, most = isinstance(error, RateLimited | Unavailable), self.most
        else:
            reason = str(outcome) or type(outcome).__name__
            error = Unreachable(f"Cannot reach {origin_of(request.url)}: {reason}. Check MEMORYOPS_URL.")
            is_passing, most = True, self.most_unanswered or self.most
        # A POST has an idempotency key, or only reads. A second edit or delete would answer differently.
        is_safe = (
            request.method not in ("PATCH", "DELETE")
            or isinstance(error, RateLimited)
            or isinstance(outcome, _NEVER_SENT)
        )
        backoff = min(0.25 * 2**tried, self.longest_wait) * random.uniform(0.5, 1)
        wait = backoff if error.retry_after is None else error.retry_after
        if not (is_passing and is_safe and tried < most and wait <= self.longest_wait):
            raise error from None
        return wait
