"""What a source of webhooks must offer, and what it makes of an event."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memoryops.ingest.payload import Payload
from memoryops.memories.entities import Entity


@dataclass(frozen=True)
class Delivery:
    """An HTTP request from a source, not yet trusted. Header names are in lower case."""

    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True)
class Envelope:
    event_type: str
    delivery_id: str | None
    json: bytes


@dataclass(frozen=True, kw_only=True)
class Activity:
    """Something that happened, in words. Values are as the source gave them; they are fitted later."""

    type: str
    weight: str
    """A field of the workspace's `importance_weights`."""
    record: str
    """Names the thing at the source. An edit has the same one as its original."""
    revised_at: datetime | None = None
    """Set only on an edit."""
    earlier_text: str = ""
    """What an edit replaced."""
    headline: str
    text: str = ""
    url: str = ""
    actor: str
    repo: str
    thread: str
    occurred_at: datetime | None
    entities: Sequence[Entity] = ()
    tags: Sequence[str] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    name: str
    is_authentic: Callable[[Delivery, str], bool]
    unwrap: Callable[[Delivery], Envelope]
    interpret: Callable[[str, Payload], Activity | None]
    """None for an event of a kind that makes no memory."""
