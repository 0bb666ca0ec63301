"""The one spelling of a JSON value that is hashed or signed."""

import hashlib
import json
from datetime import UTC, datetime
from uuid import UUID


def canonical(value: object) -> bytes:
    """UTF-8, with sorted keys and no spaces."""
    return _ENCODER.encode(value).encode()


def sha256_of(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


def sha256_of_text(text: str) -> str:
    """Of its UTF-8, and not of its JSON."""
    return hashlib.sha256(text.encode()).hexdigest()


def as_text(value: object) -> str:
    """A time is in UTC, with six decimals, so that times sort as text."""
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
    if isinstance(value, UUID):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no canonical form")


_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=as_text)
