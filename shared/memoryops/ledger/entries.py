"""Ledger entries. Personal details go to a side table, so that erasure need not touch an entry."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from psycopg.types.json import Jsonb

from memoryops.platform.ids import new_id
from memoryops.platform.session import Prepared, Session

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


_APPEND = Prepared(
    """WITH entry AS (
           INSERT INTO ledger_entries
           VALUES (%(id)s, %(workspace_id)s, %(actor)s, %(action)s, %(verb)s, %(target_type)s, %(target_id)s,
                   %(versions)s, %(error)s, %(duration_ms)s, %(request_id)s, %(occurred_at)s))
       INSERT INTO ledger_details
       SELECT %(id)s, %(workspace_id)s, * FROM (
           SELECT %(namespace)s::text, %(user_id)s::text, %(session_id)s::text, %(diff)s::jsonb) details
       WHERE NOT details IS NULL"""
)


def append(session: Session, entry: Entry) -> None:
    subject = entry.subject
    session.execute(
        _APPEND,
        **vars(entry),
        id=new_id(),
        target_type=subject.type,
        target_id=None if subject.id is None else str(subject.id),
        versions=Jsonb({str(memory): version for memory, version in subject.versions.items()}),
        namespace=subject.namespace,
        user_id=subject.user_id,
        diff=None if subject.diff is None else Jsonb(subject.diff),
    )


def has_happened(session: Session, actions: list[str], *, since: datetime) -> bool:
    query = """SELECT id FROM ledger_entries WHERE workspace_id = %(workspace_id)s
               AND action = ANY(%(actions)s) AND error IS NULL AND occurred_at >= %(since)s LIMIT 1"""
    return session.first(query, actions=actions, since=since) is not None
