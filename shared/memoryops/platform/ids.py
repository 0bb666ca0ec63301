"""UUIDv7 (RFC 9562), which the standard library has only from Python 3.14."""

import secrets
import time
from uuid import UUID


def new_id() -> UUID:
    milliseconds, nanoseconds = divmod(time.time_ns(), 1_000_000)
    # Twelve more bits of clock keep the ids of one batch in the order they were made.
    fraction = nanoseconds * 4096 // 1_000_000
    return UUID(int=milliseconds << 80 | 7 << 76 | fraction << 64 | 0b10 << 62 | secrets.randbits(62))


def ref_of(memory_id: UUID) -> str:
    """A short name for a memory, from the random end of its id. A UUID costs a prompt four times as much."""
    return f"m{memory_id.hex[-9:]}"
