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
_PATIENT_ATTEMPTS = 60
_LONGEST_WAIT_SECONDS = 5


class ApiError(Exception):
    """One line for the user."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Api:
    def __init__(self, http: httpx.Client) -> None:
        self._http = http

    @property
    def url(self) -> str:
        return str(self._http.base_url).rstrip("/")

    def call(self, method: str, path: str, **options: Any) -> Any:
        """As `send`, for an answer in JSON."""
        response = self.send(method, path, **options)
        try:
            return response.json() if response.content else None
        except ValueError:
            raise self._stranger(response) from None

    def send(
        self, method: str, path: str, *, once: bool = True, patient: bool = False, **request: Any
    ) -> httpx.Response:
        """Tries again after a short 429 or 503, or any if `patient`. `once` makes that safe for a write."""
        attempts, longest_wait = (_PATIENT_ATTEMPTS, 60) if patient else (_ATTEMPTS, _LONGEST_WAIT_SECONDS)
        if once:
            request["headers"] = {"Idempotency-Key": str(uuid.uuid4())} | request.get("headers", {})
        for attempts_left in reversed(range(attempts)):
            try:
                response = self._http.request(method, path, **request)
            except httpx.TransportError as error:
                reason = str(error) or type(error).__name__
                raise ApiError(
                    f"Cannot reach {self._http.base_url}: {reason}. Check MEMORYOPS_URL."
                ) from None
            wait = response.headers.get("Retry-After", "")
            if not (attempts_left and wait.isdecimal() and int(wait) <= longest_wait):
                break
            time.sleep(int(wait))
        if response.is_success:
            return response
        with suppress(ValueError, KeyError, TypeError):
            raise ApiError(response.json()["error"]["message"], response.status_code)
        raise self._stranger(response)

    def _stranger(self, response: httpx.Response) -> ApiError:
        return ApiError(f"{self._http.base_url} answered {response.status_code}, and not as MemoryOps does.")

    def pages(self, path: str, **params: Any) -> Iterator[Any]:
        """Every item of a list."""
        given = {name: value for name, value in params.items() if value is not None} | {"limit": 100}
        while True:
            page = self.call("GET", path, once=False, patient=True, params=given)
            yield from page["items"]
            if page["next_cursor"] is None:
                return
            given["after"] = page["next_cursor"]


@contextmanager
def connected(url: str, key: str = "") -> Iterator[Api]:
    if not (key.isascii() and key.isprintable()):
        raise SetupError("MEMORYOPS_API_KEY is not an API key.")
    with http_client(url, "MEMORYOPS_URL", {"X-API-Key": key} if key else {}) as http:
        yield Api(http)


def http_client(url: str, named: str, headers: dict[str, str]) -> httpx.Client:
    try:
        host = httpx.URL(url).host
    except httpx.InvalidURL as error:
        raise SetupError(f"{named} is not a URL: {error}.") from None
    # A proxy named in the environment cannot reach this machine's loopback.
    return httpx.Client(base_url=url, headers=headers, timeout=35, trust_env=not _is_local(host))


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
