"""When a request is sent again."""

import random
from dataclasses import dataclass

import httpx

from memoryops.client.errors import RateLimited, Unavailable, Unreachable, error_of, origin_of

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
# However patient the caller, a server that is not there is soon reported.
_MOST_UNANSWERED = 2


@dataclass(frozen=True)
class Retries:
    most: int = 3
    longest_wait: float = 60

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
            is_passing, most = True, min(self.most, _MOST_UNANSWERED)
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
