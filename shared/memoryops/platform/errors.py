"""Errors whose message is safe to show. Each carries the API's code and status."""


class MemoryOpsError(Exception):
    code = "internal_error"
    status = 500


class InvalidRequest(MemoryOpsError):
    code = "validation_error"
    status = 400


class Unauthorized(MemoryOpsError):
    code = "unauthorized"
    status = 401


class Forbidden(MemoryOpsError):
    code = "forbidden"
    status = 403


class NotFound(MemoryOpsError):
    """Worded the same for what is absent and what is someone else's."""

    code = "not_found"
    status = 404

    def __init__(self, thing: str, advice: str = "") -> None:
        super().__init__(f"No such {thing}. {advice}".rstrip())


class Conflict(MemoryOpsError):
    code = "conflict"
    status = 409


class PayloadTooLarge(MemoryOpsError):
    code = "payload_too_large"
    status = 413


class EvidenceCheckFailed(MemoryOpsError):
    code = "evidence_check_failed"
    status = 422


class RateLimited(MemoryOpsError):
    code = "rate_limited"
    status = 429

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ProviderError(MemoryOpsError):
    code = "provider_error"
    status = 502

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        """The seconds that the provider asked us to wait."""


class Unavailable(MemoryOpsError):
    code = "unavailable"
    status = 503


class SetupError(MemoryOpsError):
    """The program cannot start. The message is one line that says what to do."""


def public(error: BaseException) -> MemoryOpsError:
    """The error as a caller may see it. Others' messages can quote stored text or internals."""
    if isinstance(error, MemoryOpsError):
        return error
    return MemoryOpsError("Something went wrong on our side.")


def first_line(error: BaseException) -> str:
    """The root cause in one line, for a SetupError."""
    while error.__cause__ is not None:
        error = error.__cause__
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
