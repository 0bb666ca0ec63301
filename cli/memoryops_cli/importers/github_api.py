"""GitHub's REST API: its pages, and its rate limits."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import httpx
from tenacity import Retrying

from memoryops.platform.retries import retry_options
from memoryops_cli.api import ApiError

_ATTEMPTS, _ATTEMPTS_UNANSWERED = 8, 3
_UNSAID_WAIT_SECONDS = 60

Page = tuple[list[dict[str, Any]], str | None]
"""Its records, and the address of the next."""


class Absent(ApiError):
    pass


class _Passing(ApiError):
    def __init__(self, failure: str, retry_after: float | None = None, attempts: int = _ATTEMPTS) -> None:
        super().__init__(f"{failure} Run the command again to go on.")
        self.retry_after = retry_after
        self.attempts = attempts


class GitHubApi:
    def __init__(self, http: httpx.Client, on_wait: Callable[[float], None]) -> None:
        self._http = http
        options = retry_options(
            lambda error, attempts: isinstance(error, _Passing) and attempts < error.attempts,
            first_wait=1,
            on_wait=on_wait,
        )
        self._retrying = Retrying(**options)

    def pages(self, url: str | None) -> Iterator[Page]:
        while url:
            response = self._retrying(self._get, url)
            try:
                records = [dict(record.items()) for record in response.json()]
            except (ValueError, TypeError, AttributeError):
                raise ApiError(f"{response.url} did not answer as GitHub does. Check --api-url.") from None
            url = response.links.get("next", {}).get("url")
            # The token goes with every request.
            if url and httpx.URL(url).netloc not in (b"", self._http.base_url.netloc):
                raise ApiError(f"GitHub's next page is on another host: {httpx.URL(url).host}.")
            yield records, url

    def _get(self, url: str) -> httpx.Response:
        try:
            response = self._http.get(url)
        except httpx.RequestError as error:
            failure = f"Cannot reach {self._http.base_url}: {error or type(error).__name__}."
            raise _Passing(failure, attempts=_ATTEMPTS_UNANSWERED) from None
        if not response.is_success:
            raise _Passing(f"GitHub answered {response.status_code}.", _wait_for(response))
        return response


def _wait_for(response: httpx.Response) -> float | None:
    """How long GitHub asks us to wait, if it says. Raises if waiting would not help."""
    status, headers = response.status_code, response.headers
    if status >= 500:
        return None
    if status in (403, 429):
        if headers.get("retry-after", "").isdecimal():
            return float(headers["retry-after"])
        if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
            return max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
        if status == 429 or "rate limit" in response.text.lower():
            return _UNSAID_WAIT_SECONDS
    if status in (404, 410):
        raise Absent(f"GitHub has no {response.url.path}. For a private repository, set GITHUB_TOKEN.")
    raise ApiError(f"GitHub answered {status} for {response.url.path}. Check GITHUB_TOKEN.")
