"""The Python SDK. It needs only httpx, and imports nothing of the server."""

from memoryops.client.clients import AsyncMemoryOps, MemoryOps
from memoryops.client.errors import (
    ApiError,
    Conflict,
    EvidenceCheckFailed,
    Forbidden,
    InternalError,
    InvalidRequest,
    NotFound,
    PayloadTooLarge,
    ProviderError,
    RateLimited,
    Unauthorized,
    Unavailable,
    Unreachable,
)

__all__ = [
    "ApiError",
    "AsyncMemoryOps",
    "Conflict",
    "EvidenceCheckFailed",
    "Forbidden",
    "InternalError",
    "InvalidRequest",
    "MemoryOps",
    "NotFound",
    "PayloadTooLarge",
    "ProviderError",
    "RateLimited",
    "Unauthorized",
    "Unavailable",
    "Unreachable",
]
