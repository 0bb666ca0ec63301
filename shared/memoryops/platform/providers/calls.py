"""Calling a provider within a deadline, with retries where they can help."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Protocol, TypeVar

from tenacity import Retrying

from memoryops.platform import telemetry
from memoryops.platform.errors import ProviderError
from memoryops.platform.retries import retry_options

T = TypeVar("T")
ProviderJson = dict[str, Any]

ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 900


class Transient(ProviderError):
    """A failure that another attempt may not meet."""


class Transport(Protocol):
    @property
    def name(self) -> str: ...

    def post(self, route: str, body: ProviderJson, seconds: float) -> Any:
        """One attempt. Raises ProviderError, which never quotes the reply, since that may quote our text."""


@dataclass(frozen=True)
class Channel:
    """A way to a provider that closes at a deadline."""

    transport: Transport
    deadline: float

    def ask(self, route: str, body: ProviderJson, read: Callable[[Any], T]) -> T:
        """Whatever `read` stumbles over in the reply counts as the provider's fault."""
        try:
            options = retry_options(
                lambda error, attempts: isinstance(error, Transient) and attempts < ATTEMPTS,
                longest_wait=lambda: self.deadline - time.monotonic(),
            )
            return read(Retrying(**options)(self._post, route, body))
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
            raise ProviderError(f"{self.transport.name} sent a reply that cannot be read.") from error

    def _post(self, route: str, body: ProviderJson) -> Any:
        seconds = self.deadline - time.monotonic()
        if seconds <= 0:
            raise timed_out(self.transport.name)
        with telemetry.timed("ProviderLatency"):
            return self.transport.post(route, body, seconds)


def timed_out(name: str) -> ProviderError:
    return ProviderError(f"{name} did not answer in time.")


def refusal(name: str, status: int, headers: Mapping[str, str], code: str = "") -> ProviderError:
    message = f"{name} answered {status}{code and f' ({code})'}."
    if code != "insufficient_quota" and (status in (408, 409, 429) or status >= 500):
        return Transient(message, _retry_after(headers))
    return ProviderError(message)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    readings: list[Callable[[], float]] = [
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    ]
    for read in readings:
        with suppress(KeyError, ValueError, OverflowError):
            return min(max(0, read()), _LONGEST_WAIT_SECONDS)
    return None
