"""How the client commands call the API, whether it is on this machine or in AWS."""

import ipaddress
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx

from memoryops.platform.errors import SetupError
from memoryops.platform.settings import Settings

_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 5


class ApiError(Exception):
    """One line for the user."""


class Api:
    def __init__(self, http: httpx.Client) -> None:
        self._http = http

    def call(self, method: str, path: str, *, once: bool = True, **request: Any) -> Any:
        """Tries again after a short 429 or 503. `once` makes that safe for a write."""
        if once:
            request["headers"] = {"Idempotency-Key": str(uuid.uuid4())} | request.get("headers", {})
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                response = self._http.request(method, path, **request)
            except httpx.TransportError as error:
                reason = str(error) or type(error).__name__
                raise ApiError(
                    f"Cannot reach {self._http.base_url}: {reason}. Check MEMORYOPS_URL."
                ) from None
            wait = response.headers.get("Retry-After", "")
            if not (attempts_left and wait.isdecimal() and int(wait) <= _LONGEST_WAIT_SECONDS):
                break
            time.sleep(int(wait))
        with suppress(ValueError, KeyError, TypeError):
            if response.is_success:
                return response.json() if response.content else None
            raise ApiError(response.json()["error"]["message"])
        raise ApiError(f"{self._http.base_url} answered {response.status_code}, and not as MemoryOps does.")


@contextmanager
def connected(url: str, key: str = "") -> Iterator[Api]:
    if not (key.isascii() and key.isprintable()):
        raise SetupError("MEMORYOPS_API_KEY is not an API key.")
    try:
        host = httpx.URL(url).host
    except httpx.InvalidURL as error:
        raise SetupError(f"MEMORYOPS_URL is not a URL: {error}.") from None
    # A proxy named in the environment cannot reach this machine's loopback.
    with httpx.Client(
        base_url=url, headers={"X-API-Key": key} if key else {}, timeout=35, trust_env=not _is_local(host)
    ) as http:
        yield Api(http)


@contextmanager
def configured(settings: Settings) -> Iterator[Api]:
    if settings.api_key is None:
        raise SetupError("Set MEMORYOPS_API_KEY. `memoryops serve` prints a key at its first start.")
    with connected(settings.url, settings.api_key.get_secret_value().strip()) as api:
        yield api


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
