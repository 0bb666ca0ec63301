"""Ledger entries. Personal details go to a side table, so that erasure need not touch an entry."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from psycopg.types.json import Jsonb

from memoryops.platform.ids import new_id
from memoryops.platform.session import Session

Verb = Literal["ADD", "UPDATE", "DELETE", "SEARCH", "RETRIEVE"]


@dataclass(frozen=True)
class Subject:
    """What an operation touched. Never a memory's text: `versions` points at that."""

    type: str | None = None
    id: UUID | str | None = None
    versions: Mapping[UUID, int] = field(default_factory=dict)
    namespace: str | None = None
    user_id: str | None = None
    diff: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Entry:
    workspace_id: UUID
    actor: str
    action: str
    verb: Verb
    subject: Subject
    request_id: str
    occurred_at: datetime
    duration_ms: float
    session_id: str | None = None
    error: str | None = None


def append(session: Session, entry: Entry) -> None:
    entry_id, subject = new_id(), entry.subject
    session.insert(
        "ledger_entries",
        {
            "id": entry_id,
            "workspace_id": entry.workspace_id,
            "actor": entry.actor,
            "action": entry.action,
            "operation": entry.verb,
            "target_type": subject.type,
            "target_id": None if subject.id is None else str(subject.id),
            "versions": Jsonb({str(memory): version for memory, version in subject.versions.items()}),
            "error": entry.error,
            "duration_ms": entry.duration_ms,
            "request_id": entry.request_id,
            "occurred_at": entry.occurred_at,
        },
    )
    details = {
        "namespace": subject.namespace,
        "user_id": subject.user_id,
        "session_id": entry.session_id,
        "diff": None if subject.diff is None else Jsonb(subject.diff),
    }
    if any(value is not None for value in details.values()):
        session.insert("ledger_details", {"entry_id": entry_id, "workspace_id": entry.workspace_id} | details)


def has_happened(session: Session, actions: list[str], *, since: datetime) -> bool:
    query = """SELECT id FROM ledger_entries WHERE workspace_id = %(workspace_id)s
               AND action = ANY(%(actions)s) AND error IS NULL AND occurred_at >= %(since)s LIMIT 1"""
    return session.first(query, actions=actions, since=since) is not None
