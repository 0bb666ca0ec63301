"""An exception for each of the API's error codes."""

from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx


class ApiError(Exception):
    code = "error"

    def __init__(self, message: str, status: int | None = None, request_id: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.request_id = request_id
        self.retry_after: float | None = None
        """Seconds, if the server said when to try again."""


class InvalidRequest(ApiError):
    code = "validation_error"


class Unauthorized(ApiError):
    code = "unauthorized"


class Forbidden(ApiError):
    code = "forbidden"


class NotFound(ApiError):
    code = "not_found"


class Conflict(ApiError):
    code = "conflict"


class PayloadTooLarge(ApiError):
    code = "payload_too_large"


class EvidenceCheckFailed(ApiError):
    code = "evidence_check_failed"


class RateLimited(ApiError):
    code = "rate_limited"


class InternalError(ApiError):
    code = "internal_error"


class ProviderError(ApiError):
    code = "provider_error"


class Unavailable(ApiError):
    code = "unavailable"


class Unreachable(ApiError):
    """No answer came. A write may still have happened: repeat it with the same `idempotency_key`."""

    code = "unreachable"


_BY_CODE = {each.code: each for each in ApiError.__subclasses__()}
# What a gateway in front of the API answers in words of its own.
_BY_STATUS: dict[int, type[ApiError]] = {
    413: PayloadTooLarge,
    429: RateLimited,
    502: Unavailable,
    503: Unavailable,
    504: Unavailable,
}


def error_of(response: httpx.Response) -> ApiError:
    status = response.status_code
    try:
        said = response.json()["error"]
        error = _BY_CODE.get(said["code"], ApiError)(said["message"], status, said.get("request_id"))
    except (ValueError, KeyError, TypeError):
        message = f"{origin_of(response.url)} answered {status}, and not as MemoryOps does."
        error = _BY_STATUS.get(status, ApiError)(message, status)
    error.retry_after = _seconds(response.headers.get("Retry-After", ""))
    return error


def origin_of(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _seconds(header: str) -> float | None:
    with suppress(ValueError, TypeError):
        return (
            int(header)
            if header.isdecimal()
            else max(0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
        )
    return None
