"""What a source of events must offer."""

import hmac
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from memoryops.ingest.effects import Effect, Place
from memoryops.ingest.payload import Json, Payload

# Types of raw event, besides those that a source gives.
BACKFILL, PRIVATE_BACKFILL, WITHHELD = "backfill", "private backfill", "withheld"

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
    locate: Callable[[Payload, NameOf], Sequence[Place] | None] = lambda _payload, _names: None
    """Where a webhook or a record is from. None if it belongs to no place, as a user's profile does."""
    without_private: Callable[[Json], Json] = lambda payload: payload
    """Leaves out the restricted parts of a payload that is otherwise open."""
    place_id: re.Pattern[str] | None = None
    """The shape of a place's id, if a filter may give that instead of a name."""
    account_fields: Sequence[str] = ()
    """The fields in which a user's object may have its id, the surest first."""
    has_commits: bool = False

    def read(self, event_type: str, payload: Json, name_of: NameOf) -> list[Effect]:
        if event_type in (BACKFILL, PRIVATE_BACKFILL) or self.webhook is None:
            return list(self.read_record(Payload(payload), name_of))
        return list(self.webhook.interpret(event_type, Payload(payload), name_of))
