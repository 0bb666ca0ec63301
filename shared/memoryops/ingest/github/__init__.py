"""GitHub's webhooks."""

from collections.abc import Iterable
from datetime import datetime
from urllib.parse import parse_qsl

from memoryops.ingest.effects import Effect, Place
from memoryops.ingest.github import discussions, pushes, releases, states
from memoryops.ingest.github.common import repository
from memoryops.ingest.github.rest import page_of, read_record
from memoryops.ingest.payload import Payload
from memoryops.ingest.source import Delivery, Envelope, NameOf, Source, Webhook
from memoryops.platform.errors import InvalidRequest


def is_authentic(delivery: Delivery, secret: str, _: datetime) -> bool:
    return delivery.is_signed("x-hub-signature-256", secret, scheme="sha256=")


def unwrap(delivery: Delivery) -> Envelope:
    event_type = delivery.headers.get("x-github-event")
    if not event_type:
        raise InvalidRequest("X-GitHub-Event: required")
    return Envelope(event_type, delivery.headers.get("x-github-delivery"), _json_of(delivery))


def interpret(event_type: str, payload: Payload, _: NameOf) -> Iterable[Effect]:
    return [*_happenings(event_type, payload), *states.of_event(event_type, payload)]


def locate(payload: Payload, _: NameOf) -> list[Place]:
    page = page_of(payload)
    name = repository(payload) or (page["repo"] if page else "")
    return [Place(names=[name])] if name else []


def _happenings(event_type: str, payload: Payload) -> Iterable[Effect]:
    if event_type == "push":
        return [pushes.push(payload)]
    if event_type == "release":
        return releases.release(payload)
    if event_type in ("issues", "pull_request") and payload["action"].text == "edited":
        return discussions.reworded(payload)
    reader = discussions.READERS.get((event_type, payload["action"].text))
    return [reader(payload)] if reader else []


def _json_of(delivery: Delivery) -> bytes:
    # Told apart by the signed bytes, since the Content-Type header is not signed.
    if delivery.body.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"{":
        return delivery.body
    # Latin-1 maps each byte to itself, so the JSON parser sees exactly what was sent.
    form = dict(parse_qsl(delivery.body.decode("latin-1"), encoding="latin-1"))
    if "payload" not in form:
        raise InvalidRequest("The body is neither a JSON object nor a form with a `payload` field.")
    return form["payload"].encode("latin-1")


GITHUB = Source(
    "github",
    read_record,
    Webhook(is_authentic, unwrap, interpret),
    locate,
    account_fields=("login", "username"),
    has_commits=True,
)
