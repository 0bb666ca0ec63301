"""Webhook secrets: encrypted, with a copy in the blob store for when the database is down."""

from uuid import UUID

from memoryops.platform.services import Services

FOLDER = "webhook-secrets"


def seal(services: Services, workspace_id: UUID, source: str, secret: str) -> bytes:
    return services.cipher.encrypt(secret, _owner(workspace_id, source))


def unseal(services: Services, workspace_id: UUID, source: str, encrypted: bytes) -> str:
    return services.cipher.decrypt(encrypted, _owner(workspace_id, source))


def write_copy(services: Services, workspace_id: UUID, source: str, encrypted: bytes) -> None:
    services.blobs.put(f"{FOLDER}/{_owner(workspace_id, source)}", encrypted)


def read_copy(services: Services, workspace_id: UUID, source: str) -> bytes | None:
    return services.blobs.get(f"{FOLDER}/{_owner(workspace_id, source)}")


def delete_copy(services: Services, workspace_id: UUID, source: str) -> None:
    services.blobs.delete(f"{FOLDER}/{_owner(workspace_id, source)}")


def _owner(workspace_id: UUID, source: str) -> str:
    return f"{workspace_id}/{source}"
