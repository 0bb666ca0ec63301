"""Verified deliveries that wait in the blob store while the database is down."""

import base64
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from pydantic_core import to_json

from memoryops.ingest.arrivals import Arrival
from memoryops.platform import telemetry
from memoryops.platform.services import Services

FOLDER = "spool"
QUARANTINE = "quarantine"

_FIRST_TRY_SECONDS = 5


def put(services: Services, arrival: Arrival) -> None:
    """Signed by us, so that only what passed verification can be replayed, whoever can write to the store."""
    record = arrival.model_dump_json().encode()
    key = f"{FOLDER}/{arrival.workspace_id}/{arrival.event_id}"
    services.blobs.put(key, base64.b64encode(services.signer.sign(record)) + b"\n" + record)
    telemetry.count("EventsSpooled")
    try:
        services.queue.send("spool", [key], _FIRST_TRY_SECONDS)
    except Exception as error:
        telemetry.log_failure("A delivery was spooled but not queued; the sweep will find it", error)


def read(services: Services, key: str) -> Arrival | None:
    """None if it is gone, or is not ours. What is not ours is set aside for a person to look at."""
    stored = services.blobs.get(key) if key.startswith(f"{FOLDER}/") else None
    if stored is None:
        return None
    signature, _, record = stored.partition(b"\n")
    if _is_ours(services, record, signature):
        return Arrival.model_validate_json(record)
    quarantine(services, key, "it does not bear our signature")
    return None


def deliveries(services: Services, folder: str) -> Iterator[tuple[str, Arrival | None]]:
    """Each key with its delivery, unverified. What is quarantined may be anything, and is then None."""
    for key in services.blobs.keys(folder):
        try:
            yield key, Arrival.model_validate_json((services.blobs.get(key) or b"").partition(b"\n")[2])
        except ValueError:
            yield key, None


def quarantine(services: Services, key: str, reason: str) -> None:
    if (stored := services.blobs.get(key)) is not None:
        services.blobs.put(QUARANTINE + key.removeprefix(FOLDER), stored)
        services.blobs.delete(key)
        telemetry.count("EventsQuarantined")
        telemetry.logger.error("A spooled delivery was quarantined", key=key, reason=reason)


def empty_quarantine(services: Services, workspace_id: UUID) -> None:
    for key in services.blobs.keys(f"{QUARANTINE}/{workspace_id}"):
        services.blobs.delete(key)


def cut_down(services: Services, key: str, arrival: Arrival, remains: dict[str, Any]) -> None:
    """After an erasure. A quarantined delivery is only ever read by a person, and needs no signature."""
    if not remains:
        services.blobs.delete(key)
    elif key.startswith(QUARANTINE):
        rest = arrival.with_body(to_json(remains))
        services.blobs.put(key, b"\n" + rest.model_dump_json().encode())


def resend(services: Services) -> int:
    """Queues all that is waiting, and returns how much that is."""
    waiting = list(services.blobs.keys(FOLDER))
    services.queue.send("spool", waiting)
    return len(waiting)


def _is_ours(services: Services, record: bytes, encoded_signature: bytes) -> bool:
    try:
        signature = base64.b64decode(encoded_signature, validate=True)
    except ValueError:
        return False
    return services.signer.verify(record, signature)
