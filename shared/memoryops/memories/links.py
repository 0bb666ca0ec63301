"""Links from one memory to another."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from memoryops.core.caller import Caller
from memoryops.core.fields import Id
from memoryops.core.operation import Audited, operation
from memoryops.core.paging import NEWEST_FIRST, Page, PageRequest, fetch_page
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.domain.refs import MemoryId
from memoryops.domain.visibility import Visibility, memory_by_id
from memoryops.memories import store
from memoryops.memories.models import Memory, MemoryRead, MemoryRequest
from memoryops.platform.errors import Conflict, InvalidRequest, NotFound
from memoryops.platform.ids import new_id
from memoryops.platform.queries import Query
from memoryops.platform.session import Result

StatedRelation = Literal["related_to", "supports", "contradicts", "derived_from"]
Relation = Literal[StatedRelation, "merged_from"]


class Link(Reply):
    """It reads: the source, the relation, the target."""

    id: UUID
    source_id: UUID
    relation: Relation
    target_id: UUID
    created_by: str
    created_at: datetime


class NewLink(MemoryRequest):
    target_id: MemoryId = Field(description="A memory of the same namespace.")
    relation: StatedRelation = "related_to"


class LinksRequest(PageRequest, MemoryRead):
    pass


class LinkRequest(MemoryRequest):
    link_id: Id


# A contradiction is the same from either end, and a purged target is left out.
_ADD = Query(
    "add_links",
    f"""INSERT INTO links
        SELECT link, %(workspace_id)s::uuid, one, %(relation)s::text, other, %(by)s::text,
          %(now)s::timestamptz
        FROM unnest(%(ids)s::uuid[], %(sources)s::uuid[], %(targets)s::uuid[]) AS given (link, one, other),
             {memory_by_id("other")}
        WHERE %(relation)s <> 'contradicts' OR NOT EXISTS (
            SELECT FROM links WHERE (source_id, relation, target_id) = (other, 'contradicts', one) OFFSET 0)
        ON CONFLICT DO NOTHING RETURNING id""",
)


def add(tx: Transaction, source: UUID, relation: Relation, targets: Iterable[UUID], *, by: str) -> None:
    add_pairs(tx, relation, [(source, target) for target in targets], by=by)


def add_pairs(
    tx: Transaction, relation: Relation, pairs: Sequence[tuple[UUID, UUID]], *, by: str
) -> Result | None:
    """Queues the links, and gives those that are new."""
    if not pairs:
        return None
    return tx.send(
        _ADD,
        ids=[new_id() for _ in pairs],
        sources=[source for source, _ in pairs],
        relation=relation,
        targets=[target for _, target in pairs],
        by=by,
    )


def count(added: Result | None) -> int:
    return added.count if added else 0


def keep_only(tx: Transaction, source: UUID, relation: Relation, targets: Sequence[UUID]) -> None:
    query = """DELETE FROM links
               WHERE source_id = %(id)s AND relation = %(relation)s AND target_id <> ALL(%(kept)s)"""
    tx.send(query, id=source, relation=relation, kept=list(targets))


def targets_of(tx: Transaction, source: UUID, relation: Relation) -> list[UUID]:
    query = "SELECT target_id FROM links WHERE source_id = %(source)s AND relation = %(relation)s ORDER BY id"
    return tx.column(query, source=source, relation=relation)


@operation("link.create", "ADD", role="writer", bucket="memory")
def create(tx: Transaction, caller: Caller, request: NewLink) -> Audited[Link]:
    """Link a memory to another. A link that is there already is left as it is."""
    if request.target_id == request.id:
        raise InvalidRequest("target_id: a memory cannot be linked to itself")
    source = _own(tx, caller, request.id)
    target = store.get(tx, request.target_id, _visible(caller))
    if target.namespace != source.namespace:
        raise Conflict("target_id: that memory is in another namespace.")
    # Such a link moves the target's rank, for everyone who sees it.
    if request.relation in ("supports", "contradicts"):
        caller.check_may_change(target.scope.agent_id, target.scope.user_id)
    add(tx, source.id, request.relation, [target.id], by=caller.actor)
    row = tx.one(
        """SELECT * FROM links WHERE relation = %(relation)s
             AND (source_id, target_id) IN ((%(id)s, %(target_id)s), (%(target_id)s, %(id)s))
           ORDER BY source_id <> %(id)s LIMIT 1""",
        **request.model_dump(include={"id", "relation", "target_id"}),
    )
    return Link(**row), source.as_subject({"relation": request.relation, "target_id": str(target.id)})


@operation("link.list", "SEARCH", role="reader", bucket="memory")
def list_links(tx: Transaction, caller: Caller, request: LinksRequest) -> Audited[Page[Link]]:
    """List the links from and to a memory whose other end the key can see."""
    visibility = _visible(caller)
    memory = store.get(tx, request.id, visibility)
    other_end = memory_by_id("CASE WHEN l.source_id = %(id)s THEN l.target_id ELSE l.source_id END")
    rows, cursor = fetch_page(
        tx,
        request,
        NEWEST_FIRST,
        f"""SELECT l.* FROM links l, {other_end}
            WHERE %(id)s IN (l.source_id, l.target_id) AND {visibility.where}""",
        id=memory.id,
        **visibility.values,
    )
    return Page[Link](items=[Link(**row) for row in rows], next_cursor=cursor), memory.as_subject()


@operation("link.delete", "DELETE", role="writer", bucket="memory")
def delete(tx: Transaction, caller: Caller, request: LinkRequest) -> Audited[None]:
    """Remove a link from this memory. A merge's lineage stays."""
    source = _own(tx, caller, request.id)
    if not tx.execute(
        "DELETE FROM links WHERE id = %(link)s AND source_id = %(source)s AND relation <> 'merged_from'",
        link=request.link_id,
        source=source.id,
    ):
        raise NotFound("link")
    return None, source.as_subject({"link_id": str(request.link_id)})


def _own(tx: Transaction, caller: Caller, memory_id: UUID) -> Memory:
    memory = store.get(tx, memory_id, _visible(caller))
    caller.check_may_change(memory.scope.agent_id, memory.scope.user_id)
    return memory


def _visible(caller: Caller) -> Visibility:
    return Visibility(caller.reach, superseded=True)
