"""What a source of events must offer."""

import hmac
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from memoryops.ingest.effects import Effect
from memoryops.ingest.payload import Payload

NameOf = Callable[[str], str]
"""The name that is known for an id of the source, or else the id."""


@dataclass(frozen=True)
class Delivery:
    """An HTTP request from a source, not yet trusted. Header names are in lower case."""

    headers: Mapping[str, str]
    body: bytes

    def is_signed(self, header: str, secret: str, *, scheme: str = "", preamble: str = "") -> bool:
        expected = scheme + hmac.digest(secret.encode(), preamble.encode() + self.body, "sha256").hex()
        return hmac.compare_digest(expected.encode(), self.headers.get(header, "").encode())


@dataclass(frozen=True)
class Envelope:
    event_type: str
    delivery_id: str | None
    json: bytes


@dataclass(frozen=True)
class Webhook:
    is_authentic: Callable[[Delivery, str, datetime], bool]
    """Given a secret and the time."""
    unwrap: Callable[[Delivery], Envelope]
    interpret: Callable[[str, Payload, NameOf], Iterable[Effect]]
    """Gives nothing for an event of a kind that we do not use."""
    status: int = 202
    restamped: str = ""
    """A field that differs between the deliveries of one event."""
    challenge: Callable[[Payload], str] = lambda _: ""
    """What to echo, if the delivery only checks the address."""


@dataclass(frozen=True)
class Source:
    name: str
    read_record: Callable[[Payload, NameOf], Iterable[Effect]]
    """For a back-fill. Raises InvalidRequest for what is not a record of this source."""
    webhook: Webhook | None = None
