"""The audit log: the ledger as a chain, its verification, and what an entry's memories said at the time."""

from datetime import datetime
from functools import partial
from typing import Annotated, Any
from uuid import UUID

from pydantic import Field, StringConstraints

from memoryops.core.fields import Id, Label, Moment, UpperMoment
from memoryops.core.operation import Audited, operation
from memoryops.core.paging import (
    Cursor,
    Direction,
    Order,
    Page,
    PageRequest,
    cursor_after,
    fetch_page,
    read_cursor,
)
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.domain.refs import NameOrRef
from memoryops.ledger import keys, sealing
from memoryops.ledger.chain import Break, ChainLink
from memoryops.ledger.entries import Subject, with_details
from memoryops.ledger.heads import Forged, Heads, link_of
from memoryops.ledger.statements import Signed, public_key
from memoryops.ledger.verification import Verifier
from memoryops.platform import telemetry
from memoryops.platform.errors import InvalidRequest, NotFound
from memoryops.platform.services import Services
from memoryops.platform.session import Row

VERIFY_BUDGET_MS = 10_000

Seq = Annotated[int, Field(ge=0, lt=10**17)]
_PLACE = Order({"seq": Seq, "hash": Annotated[str, StringConstraints(max_length=64)], "start": Seq}, "asc")
_MOST_REPLAYED = 100
_FILTERS = {
    "actor": "actor = %(actor)s",
    "action": "action = %(action)s",
    "target_id": "target_id = %(target_id)s",
    "since": "occurred_at >= %(since)s",
    "until": "occurred_at <= %(until)s",
}


class AuditEntry(Reply):
    seq: int | None
    id: UUID
    workspace_id: UUID
    actor: str
    action: str
    operation: str
    target_type: str | None
    target_id: str | None
    versions: dict[str, int] = Field(description="The memories that were written or returned, in order.")
    error: str | None
    duration_ms: float
    request_id: str
    occurred_at: datetime
    namespace: str | None
    user_id: str | None
    session_id: str | None
    tags: list[str] | None
    diff: dict[str, Any] | None
    name: str | None
    message: str | None
    salt: UUID | None = Field(description="Null if the entry has no details, or they were erased.")
    details_hash: str | None
    prev_hash: str | None
    hash: str | None


class AuditRequest(PageRequest):
    direction: Direction = "desc"
    actor: Label | None = None
    action: Label | None = None
    target_id: NameOrRef | None = Field(None, description="For a memory, its id or its ref.")
    since: Moment | None = None
    until: UpperMoment | None = None


class VerifyRequest(Request):
    after: Cursor | None = Field(None, description="The `next_cursor` of the call before.")
    from_seq: Seq | None = Field(None, ge=1, description="Starts here: past a break that is explained, say.")


class Verification(Reply):
    verified: bool | None = Field(description="Null until the last step: call again with `next_cursor`.")
    checked: int = Field(description="How many entries have been found sound, in all steps so far.")
    first_broken_seq: int | None = None
    reason: str | None = None
    next_cursor: str | None = None


class Proof(Reply):
    head: Signed | None
    floor: Signed | None = Field(description="The last entry that retention removed.")
    public_key: str = Field(description="A DER SubjectPublicKeyInfo, in base64.")
    unsealed: int


class EntryRequest(Request):
    id: Id = Field(description="A `query_id`, or an entry's `id`.")


class Told(Reply):
    id: UUID
    version: int
    content: str | None = Field(description="Null if it has been purged or erased.")
    tags: list[str] | None


class Replayed(Reply):
    entry: AuditEntry
    memories: list[Told] = Field(description=f"The first {_MOST_REPLAYED}, as they then were.")


@operation("audit.list", "SEARCH", role="admin")
def list_entries(tx: Transaction, request: AuditRequest, services: Services) -> Page[AuditEntry]:
    """List the ledger's entries in the order of its chain."""
    if request.after is None:
        _try_to_seal(tx, services)
    given = request.model_dump(include=set(_FILTERS), exclude_none=True)
    conditions = ["workspace_id = %(workspace_id)s AND seq IS NOT NULL", *(_FILTERS[name] for name in given)]
    query = with_details(f"SELECT * FROM ledger_entries WHERE {' AND '.join(conditions)}")
    rows, cursor = fetch_page(tx, request, Order({"seq": Seq}, request.direction), query, **given)
    return Page[AuditEntry](items=[AuditEntry(**row) for row in rows], next_cursor=cursor)


@operation("audit.verify", "RETRIEVE", role="admin")
def verify(tx: Transaction, request: VerifyRequest, services: Services) -> Audited[Verification]:
    """Check that no entry was changed, removed or rewritten. A long chain takes several calls."""
    heads = Heads(services, tx.workspace_id)
    try:
        _try_to_seal(tx, services)
        sealing.lock(tx)  # Against retention.
        outcome = _verify(tx, heads, request)
    except Forged as error:
        outcome = Verification(verified=False, checked=0, reason=str(error))
    return outcome, Subject("ledger", diff=outcome.model_dump(include={"verified", "first_broken_seq"}))


@operation("audit.head", "RETRIEVE", role="admin")
def head(tx: Transaction, request: Request, services: Services) -> Proof:
    """Seal the ledger, and get what an outsider needs to check it."""
    return Proof(
        head=seal(tx, services),
        floor=Heads(services, tx.workspace_id).latest("floor"),
        public_key=public_key(services.signer),
        unsealed=sealing.count_unsealed(tx),
    )


@operation("audit.replay", "RETRIEVE", role="admin")
def replay(tx: Transaction, request: EntryRequest) -> Audited[Replayed]:
    """Show what an agent was told: an entry's memories, in its order and in the versions that it names."""
    query = f"""SELECT * FROM ledger_entries WHERE id = ANY(%(id)s || ARRAY({keys.ABOUT}))
                  AND workspace_id = %(workspace_id)s
                  AND (id = %(id)s OR target_type = 'query' AND target_id = %(id)s::text)
                ORDER BY id LIMIT 1"""
    entry = tx.first(with_details(query), id=request.id, about=[request.id])
    if entry is None:
        raise NotFound("entry or query")
    versions = dict(list(entry["versions"].items())[:_MOST_REPLAYED])
    rows = tx.rows(
        """SELECT id, version, content, tags
           FROM unnest(%(ids)s::uuid[], %(versions)s::integer[]) WITH ORDINALITY told (id, version, place)
           LEFT JOIN LATERAL (
               SELECT content, tags FROM memories WHERE id = told.id AND version = told.version
               UNION ALL
               SELECT content, tags FROM memory_versions WHERE memory_id = told.id AND version = told.version
           ) kept ON true ORDER BY place""",
        ids=list(versions),
        versions=list(versions.values()),
    )
    subject = Subject("entry", entry["id"])
    return Replayed(entry=AuditEntry(**entry), memories=[Told(**row) for row in rows]), subject


def seal(tx: Transaction, services: Services) -> Signed | None:
    heads = Heads(services, tx.workspace_id)
    signed, count = sealing.seal(tx, heads)
    if signed and count:
        tx.after_commit.append(partial(heads.keep, signed))
    return signed


def _try_to_seal(tx: Transaction, services: Services) -> None:
    """A ledger that is too damaged to go on is just when it must be read."""
    try:
        with tx.attempt():
            seal(tx, services)
    except Exception as error:
        telemetry.log_failure("The ledger could not be sealed", error)


def _verify(tx: Transaction, heads: Heads, request: VerifyRequest) -> Verification:
    verifier, watch = Verifier(tx, heads, link_of(heads.latest()).seq), telemetry.Stopwatch()
    link, start = _start(tx, heads, request)
    while True:
        link, broken, is_last = verifier.step(link)
        if broken:
            return _failed(broken, start)
        if is_last:
            return Verification(verified=True, checked=link.seq - start)
        if watch.elapsed_ms > VERIFY_BUDGET_MS:
            cursor = cursor_after({**link._asdict(), "start": start}, _PLACE)
            return Verification(verified=None, checked=link.seq - start, next_cursor=cursor)


def _start(tx: Transaction, heads: Heads, request: VerifyRequest) -> tuple[ChainLink, int]:
    """The link to go on from, and the one at which the first step began."""
    link = floor = link_of(heads.latest("floor"))
    if request.after:
        place = read_cursor(request.after, _PLACE)
        return max(floor, ChainLink(place["seq"], place["hash"])), place["start"]
    if request.from_seq and request.from_seq - 1 > floor.seq:
        found: list[Row] = sealing.sealed(tx, request.from_seq - 1, 1)
        if not found:
            raise InvalidRequest("from_seq: is past the ledger's last entry")
        link = ChainLink(request.from_seq - 1, found[0]["prev_hash"])
    return link, link.seq


def _failed(broken: Break, start: int) -> Verification:
    telemetry.count("LedgerBreaks")
    return Verification(
        verified=False, checked=broken.seq - 1 - start, first_broken_seq=broken.seq, reason=broken.reason
    )
