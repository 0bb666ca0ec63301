"""Which services may send a workspace webhooks."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from typing import Literal

from pydantic import Field

from memoryops.core.caller import Caller
from memoryops.core.fields import DEFAULT_NAMESPACE, Label, Namespace, Secret
from memoryops.core.operation import operation
from memoryops.core.paging import Order, Page, PageRequest, fetch_page
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.platform.errors import Conflict, NotFound
from memoryops.workspaces import webhook_secrets

SourceName = Literal["github"]

_THIS_SOURCE = "workspace_id = %(workspace_id)s AND source = %(source)s"
_DESCRIBED = """
    SELECT i.*, '/v1/ingest/' || source || '/' || workspace_id AS webhook_path,
           (SELECT max(received_at) FROM raw_events e
            WHERE (e.workspace_id, e.source) = (i.workspace_id, i.source)) AS last_event_at,
           (SELECT count(*) FROM raw_events e
            WHERE (e.workspace_id, e.source) = (i.workspace_id, i.source) AND received_at > %(yesterday)s
           ) AS events_24h
    FROM integrations i WHERE workspace_id = %(workspace_id)s
"""


class IntegrationRequest(Request):
    source: SourceName


class NewIntegration(IntegrationRequest):
    webhook_secret: Secret = Field(repr=False)
    namespace: Namespace = DEFAULT_NAMESPACE
    include: list[Label] = Field([], max_length=200, description="Only these repositories, as in `org/*`.")
    exclude: list[Label] = Field([], max_length=200, description="Never these.")


class Integration(Reply):
    source: SourceName
    webhook_path: str
    namespace: str
    include: list[str]
    exclude: list[str]
    created_at: datetime
    last_event_at: datetime | None
    events_24h: int


@dataclass(frozen=True)
class Receiver:
    """An integration as the webhook door needs it."""

    encrypted_secret: bytes
    namespace: str
    include: list[str]
    exclude: list[str]

    def wants(self, place: str) -> bool:
        def listed_in(patterns: list[str]) -> bool:
            return any(fnmatchcase(place.casefold(), pattern.casefold()) for pattern in patterns)

        return (not self.include or listed_in(self.include)) and not listed_in(self.exclude)


@operation("integration.create", "ADD", role="admin")
def create(tx: Transaction, caller: Caller, request: NewIntegration) -> Integration:
    """Accept a service's webhooks, signed with this secret."""
    encrypted = webhook_secrets.seal(tx.services, tx.workspace_id, request.source, request.webhook_secret)
    settings = request.model_dump(include={"namespace", "include", "exclude"})
    if not tx.execute(
        """INSERT INTO integrations
           VALUES (%(workspace_id)s, %(source)s, %(secret)s, %(namespace)s, %(include)s, %(exclude)s, %(now)s)
           ON CONFLICT DO NOTHING""",
        source=request.source,
        secret=encrypted,
        **settings,
    ):
        raise Conflict(f"There is already a {request.source} integration. Delete it first to replace it.")
    # Before the commit, so that no integration is without its copy.
    webhook_secrets.write_copy(tx.services, tx.workspace_id, request.source, encrypted)
    tx.subject = Subject("integration", request.source, diff=settings)
    row = tx.one(f"{_DESCRIBED} AND source = %(source)s", source=request.source, yesterday=_yesterday(tx))
    return Integration(**row)


@operation("integration.list", "SEARCH", role="admin")
def list_integrations(tx: Transaction, caller: Caller, request: PageRequest) -> Page[Integration]:
    """List the integrations, with their recent activity."""
    rows, cursor = fetch_page(
        tx, request, Order({"source": Label}, "asc"), _DESCRIBED, yesterday=_yesterday(tx)
    )
    return Page[Integration](items=[Integration(**row) for row in rows], next_cursor=cursor)


@operation("integration.delete", "DELETE", role="admin")
def delete(tx: Transaction, caller: Caller, request: IntegrationRequest) -> None:
    """Stop accepting a service's webhooks. What it already sent stays."""
    if not tx.execute(f"DELETE FROM integrations WHERE {_THIS_SOURCE}", source=request.source):
        raise NotFound("integration")
    webhook_secrets.delete_copy(tx.services, tx.workspace_id, request.source)
    tx.subject = Subject("integration", request.source)


def find_receiver(tx: Transaction, source: str) -> Receiver | None:
    row = tx.first(f"SELECT * FROM integrations WHERE {_THIS_SOURCE}", source=source)
    return (
        Receiver(row["encrypted_secret"], row["namespace"], row["include"], row["exclude"]) if row else None
    )


def delete_all(tx: Transaction) -> None:
    for source in tx.column(
        "DELETE FROM integrations WHERE workspace_id = %(workspace_id)s RETURNING source"
    ):
        webhook_secrets.delete_copy(tx.services, tx.workspace_id, source)


def _yesterday(tx: Transaction) -> datetime:
    return tx.now - timedelta(hours=24)
