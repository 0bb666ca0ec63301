"""Webhook secrets: encrypted, with a copy in the blob store for when the database is down."""

from collections.abc import Iterator
from datetime import datetime
from uuid import UUID

from memoryops.platform.services import Services

FOLDER = "webhook-secrets"
_PREVIOUS, _RULES = ".previous", ".rules"


def seal(services: Services, workspace_id: UUID, source: str, secret: str) -> bytes:
    return services.cipher.encrypt(secret, _owner(workspace_id, source))


def unseal(services: Services, workspace_id: UUID, source: str, encrypted: bytes) -> str:
    return services.cipher.decrypt(encrypted, _owner(workspace_id, source))


def write_copy(services: Services, workspace_id: UUID, source: str, encrypted: bytes) -> None:
    services.blobs.put(f"{FOLDER}/{_owner(workspace_id, source)}", encrypted)


def write_previous_copy(
    services: Services, workspace_id: UUID, source: str, encrypted: bytes, until: datetime
) -> None:
    write_copy(services, workspace_id, source + _PREVIOUS, f"{until.isoformat()}\n".encode() + encrypted)


def read_copies(services: Services, workspace_id: UUID, source: str) -> Iterator[bytes]:
    """The secrets that hold now, the newer first."""
    key = f"{FOLDER}/{_owner(workspace_id, source)}"
    if (current := services.blobs.get(key)) is None:
        return
    yield current
    until, _, previous = (services.blobs.get(key + _PREVIOUS) or b"").partition(b"\n")
    if previous and services.clock() < datetime.fromisoformat(until.decode()):
        yield previous


def write_rules(services: Services, workspace_id: UUID, source: str, rules: str) -> None:
    """The integration's filters, which are needed whenever the secret is."""
    write_copy(services, workspace_id, source + _RULES, rules.encode())


def read_rules(services: Services, workspace_id: UUID, source: str) -> bytes | None:
    return services.blobs.get(f"{FOLDER}/{_owner(workspace_id, source + _RULES)}")


def delete_copies(services: Services, workspace_id: UUID, source: str) -> None:
    for name in (source, source + _PREVIOUS, source + _RULES):
        services.blobs.delete(f"{FOLDER}/{_owner(workspace_id, name)}")


def _owner(workspace_id: UUID, source: str) -> str:
    return f"{workspace_id}/{source}"
