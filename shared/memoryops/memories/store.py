"""The SQL of memories. Every write keeps the keyword index in step and leaves a job for the vectors."""

from collections.abc import Mapping, Sequence, Set
from datetime import datetime
from typing import Any
from uuid import UUID

from psycopg.types.json import Json, Jsonb

from memoryops.core.caller import Caller, Reach
from memoryops.core.transaction import Transaction
from memoryops.memories.entities import Entity, entities_of, filter_keys
from memoryops.memories.governing import Governor, as_stored
from memoryops.memories.models import UAL_PREFIX, Memory, NewMemory, Scope
from memoryops.memories.references import mentions_of
from memoryops.pipeline.outbox import enqueue_groups
from memoryops.platform.errors import Conflict, NotFound
from memoryops.platform.ids import new_id
from memoryops.platform.queue import Priority
from memoryops.platform.session import IDS, Prepared, Row, id_array, ours
from memoryops.search import keywords, mentions, vectors
from memoryops.search.opensearch.sync import request_sync
from memoryops.search.visibility import MEMORIES_BY_IDS, PLAIN_KINDS, Kind, Visibility

THIS_MEMORY = f"m.id = %(id)s AND {ours('m')}"
THESE_MEMORIES = f"m.id = ANY({IDS}) AND {ours('m')}"
_LOCKED = f"SELECT id FROM memories m WHERE {THESE_MEMORIES} ORDER BY id FOR NO KEY UPDATE"
# For upkeep, which no key's reach confines.
UNDELETED = Visibility(Reach(), drafts=True, superseded=True)
ANY_STATE = Visibility(Reach(), rejected=True, deleted=None)

# By name, since a prepared statement fails once a migration adds to what its * meant.
_FIELDS = {name for name, field in Memory.model_fields.items() if field.is_required()} - {"scope"}
_COLUMNS = ", ".join([*sorted(_FIELDS), *Scope.model_fields, "asset"])

# Under half a second's work, so that a person's write does not wait long behind a back-fill.
_GROUP_TOKENS = 2000
_GROUP_SIZE = 100


def to_memory(row: Row) -> Memory:
    asset = row["asset"] | {"ual": f"{UAL_PREFIX}{row['id']}"} if row["asset"] else {}
    return Memory.model_validate(row | asset | {"scope": row})


def add(tx: Transaction, new: Sequence[NewMemory], *, by: str, priority: Priority) -> list[Memory]:
    if not new:
        return []
    namespaces = {memory.place.namespace for memory in new}
    open_namespaces(tx, namespaces)
    governor = Governor(tx, namespaces, {memory.source for memory in new})
    rows = [_new_row(tx, memory, by, governor) for memory in new]
    tx.insert("memories", *rows)
    added = _load(tx, [row["id"] for row in rows], "m.workspace_id = %(workspace_id)s")
    _index(tx, added)
    request_embedding(tx, {memory.id: memory.token_count for memory in added}, priority)
    return added


def open_namespaces(tx: Transaction, names: Set[str]) -> None:
    # In one order for all writers, so that two batches cannot deadlock over new namespaces.
    tx.execute(
        Prepared(
            """INSERT INTO namespaces SELECT %(workspace_id)s, unnest(%(names)s::text[]), %(now)s
               ON CONFLICT DO NOTHING"""
        ),
        names=sorted(names),
    )


def index_again(tx: Transaction, memories: Sequence[Memory]) -> None:
    """Of memories that the caller has locked."""
    ids = [memory.id for memory in memories]
    keywords.remove(tx, ids)
    mentions.remove(tx, ids)
    _index(tx, memories)


def request_embedding(tx: Transaction, token_counts: Mapping[UUID, int], priority: Priority) -> None:
    enqueue_groups(tx, "embed_memory", embedding_groups(token_counts), priority)


def embedding_groups(token_counts: Mapping[UUID, int]) -> list[list[UUID]]:
    """Memories to embed together, in the order given."""
    groups: list[list[UUID]] = []
    room = -1
    for memory_id, tokens in token_counts.items():
        if tokens > room or len(groups[-1]) == _GROUP_SIZE:
            groups.append([])
            room = _GROUP_TOKENS
        groups[-1].append(memory_id)
        room -= tokens
    return groups


def load(tx: Transaction, ids: Sequence[UUID], visibility: Visibility) -> list[Memory]:
    """The visible ones among these memories, in the order given."""
    return _load(tx, ids, visibility.where, **visibility.values)


def next_ids(tx: Transaction, after: UUID | None, limit: int) -> list[UUID]:
    """Of all the workspace's memories, in order."""
    return tx.column(
        """SELECT id FROM memories WHERE workspace_id = %(workspace_id)s AND id > %(after)s
           ORDER BY id LIMIT %(limit)s""",
        after=after or UUID(int=0),
        limit=limit,
    )


def page(
    tx: Transaction,
    visibility: Visibility,
    after: UUID | None,
    limit: int,
    condition: str = "true",
    **values: Any,
) -> list[Memory]:
    """The next visible memories in the order of their ids, for work that goes through them all."""
    rows = tx.rows(
        f"""SELECT {_COLUMNS} FROM (
                SELECT * FROM memories WHERE workspace_id = %(workspace_id)s AND id > %(after)s
                ORDER BY id OFFSET 0) m
            WHERE {visibility.where} AND {condition} LIMIT %(limit)s""",
        after=after or UUID(int=0),
        limit=limit,
        **visibility.values | values,
    )
    return [to_memory(row) for row in rows]


def lock_and_load(tx: Transaction, ids: Sequence[UUID], visibility: Visibility) -> list[Memory]:
    lock(tx, ids)
    return load(tx, ids, visibility)


def is_any_superseded(tx: Transaction, ids: Sequence[UUID]) -> bool:
    """Not by `superseded_by`, which is null again once the successor is purged."""
    query = f"SELECT id FROM memories m WHERE {THESE_MEMORIES} AND superseded_at IS NOT NULL LIMIT 1"
    return tx.first(query, ids=list(ids)) is not None


def check_changeable(caller: Caller, memory: Memory, kinds: Sequence[Kind] = PLAIN_KINDS) -> None:
    caller.check_may_change(memory.scope.agent_id, memory.scope.user_id)
    if memory.kind not in kinds:
        raise Conflict(f"A memory of kind {memory.kind} cannot be changed here.")


def get(tx: Transaction, memory_id: UUID, visibility: Visibility, *, for_update: bool = False) -> Memory:
    locking = "FOR NO KEY UPDATE" if for_update else ""
    query = f"SELECT {_COLUMNS} FROM memories m WHERE id = %(id)s AND ({visibility.where}) IS TRUE {locking}"
    row = tx.first(Prepared(query), id=memory_id, **visibility.values)
    if row is None:
        raise NotFound("memory")
    return to_memory(row)


def revise(
    tx: Transaction, memory: Memory, changes: dict[str, Any], *, by: str, at: datetime | None = None
) -> Memory:
    """Makes a new version of a memory that the caller has locked, and keeps the old one.

    `at` is when the edit was made, if that was at a source and not now.
    """
    tx.execute(
        f"""INSERT INTO memory_versions
            SELECT workspace_id, id, version, content, tags, importance_score, pinned,
                   edited_by, updated_at, %(at)s
            FROM memories m WHERE {THIS_MEMORY}""",
        at=at or tx.now,
        id=memory.id,
    )
    columns = changes | {"version": memory.version + 1, "edited_by": by, "updated_at": tx.now}
    if "content" in changes:
        stated = changes.get("entities", memory.stated_entities)
        columns |= derived_from_text(tx, changes["content"], stated, memory.scope.repo)
        columns |= {"embedding_id": None, "summary": None, "summary_by": None, "extracted": False}
    if "governance" in changes:
        columns["governance"] = as_stored(changes["governance"])
    revised = update(tx, memory.id, **columns)
    if changes.keys() & {"content", "tags"}:
        index_again(tx, [revised])
    if "content" in changes:
        # At once, so that the old meaning is not served while the job waits.
        vectors.remove(tx, [memory.id])
    if changes.keys() & {"content", "governance"}:
        request_embedding(tx, {memory.id: revised.token_count}, "interactive")
    return revised


def lock(tx: Transaction, ids: Sequence[UUID]) -> None:
    """Whatever changes several memories locks them first, in this one order, so that nothing deadlocks."""
    if ids:
        tx.execute(Prepared(_LOCKED), ids=id_array(ids))


def update(tx: Transaction, memory_id: UUID, **columns: Any) -> Memory:
    """Sets columns without making a version: for bookkeeping, not for edits."""
    request_sync(tx)
    assignments = ", ".join(f"{column} = %({column})s" for column in columns)
    return to_memory(
        tx.one(
            f"UPDATE memories m SET {assignments} WHERE {THIS_MEMORY} RETURNING *", id=memory_id, **columns
        )
    )


def record_access(tx: Transaction, memories: Sequence[Memory]) -> list[Memory]:
    # Locked in one order, so that two reads with hits in common cannot deadlock.
    rows = tx.rows(
        Prepared(
            f"""UPDATE memories SET access_count = access_count + 1, last_accessed_at = %(now)s
                WHERE id = ANY(ARRAY({_LOCKED})) RETURNING id, access_count, last_accessed_at"""
        ),
        ids=id_array(memory.id for memory in memories),
    )
    accessed = {row["id"]: row for row in rows}
    return [memory.model_copy(update=accessed.get(memory.id)) for memory in memories]


def _index(tx: Transaction, memories: Sequence[Memory]) -> None:
    live = [memory for memory in memories if memory.deleted_at is None and memory.status != "rejected"]
    keywords.add(tx, [_document(memory) for memory in live])
    mentions.add(tx, [mentions_of(memory) for memory in live])


def _load(tx: Transaction, ids: Sequence[UUID], where: str, **values: Any) -> list[Memory]:
    rows = tx.rows(
        Prepared(f"SELECT {_COLUMNS} FROM {MEMORIES_BY_IDS} WHERE {where}"), ids=id_array(ids), **values
    )
    found = {row["id"]: row for row in rows}
    return [to_memory(found[memory_id]) for memory_id in ids if memory_id in found]


def _new_row(tx: Transaction, memory: NewMemory, by: str, governor: Governor) -> Row:
    integration = memory.source if memory.source_events else None
    given = {name: value for name, value in vars(memory).items() if name != "place"}
    return {
        **given,
        **memory.place.columns,
        **derived_from_text(tx, memory.content, memory.stated_entities, memory.place.repo),
        "id": new_id(),
        "workspace_id": tx.workspace_id,
        "tags": list(memory.tags),
        "metadata": Json(memory.metadata),
        "source_events": list(memory.source_events),
        "governance": as_stored(governor.block(memory.place.namespace, integration, memory.governance)),
        "decay_score": memory.importance_score,
        "edited_by": by,
        "created_at": tx.now,
        "updated_at": tx.now,
    }


def derived_from_text(tx: Transaction, content: str, stated: Sequence[Entity], repo: str | None) -> Row:
    entities = entities_of(content, stated, repo)
    return {
        "entities": Jsonb([entity.model_dump() for entity in entities]),
        "entity_keys": filter_keys(entities),
        "token_count": tx.services.count_tokens(content),
    }


def _document(memory: Memory) -> keywords.Document:
    text = "\n".join([memory.content, memory.actor or "", *memory.tags])
    return keywords.Document(memory.id, memory.namespace, text)
