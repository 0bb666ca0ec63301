"""Keeps a workspace's OpenSearch index in step with PostgreSQL, and rebuilds it while the old one serves.

The work to do is read from the rows themselves, so an outage of any length loses nothing and makes no dead
letters: the sweep asks again for as long as a memory is unconfirmed.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.pipeline.outbox import ensure_job
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform import telemetry
from memoryops.platform.opensearch import IndexUnavailable, SearchServer
from memoryops.platform.session import Row
from memoryops.search.opensearch import documents, indexes

UNCONFIRMED = "m.revision <> m.indexed_revision"
BATCH = 250

_LOCK = "search index"
_START = UUID(int=0)


def is_live(tx: Transaction) -> bool:
    return bool(_state(tx).get("live_model") == tx.models.embedder.model)


def is_rebuilding(tx: Transaction) -> bool:
    return tx.services.search is not None and _state(tx).get("building") is not None


def request_sync(tx: Transaction) -> None:
    if tx.services.search is not None:
        ensure_job(tx, "sync_index", "interactive")


def start_rebuild(tx: Transaction) -> None:
    if tx.services.search is not None:
        tx.lock(_LOCK)
        _save(
            tx,
            building=indexes.new_name(tx.workspace_id),
            building_model=tx.models.embedder.model,
            copied_to=None,
        )
        request_sync(tx)


def drop(tx: Transaction) -> None:
    if tx.services.search is not None:
        tx.lock(_LOCK)
        indexes.drop(tx.services.search, tx.workspace_id)


def catch_up(tx: Transaction) -> None:
    """The sweep's check."""
    if (server := tx.services.search) is None:
        return
    state = _state(tx)
    behind = f"SELECT id FROM memories m WHERE workspace_id = %(workspace_id)s AND {UNCONFIRMED} LIMIT 1"
    with suppress(IndexUnavailable):
        if tx.first(behind) or state.get("building") or (state and not _is_sound(tx, server, state)):
            request_sync(tx)


def sync_index(tx: Transaction, job: Job) -> Continue | None:
    server = tx.services.search
    if server is None or not tx.first(
        "SELECT name FROM workspaces WHERE workspace_id = %(workspace_id)s AND deleted_at IS NULL"
    ):
        return None
    tx.lock(_LOCK)
    try:
        state = _checked_state(tx, server)
        if state["building"] is not None:
            _build_more(tx, server, state)
            return Continue()
        return _confirm_more(tx, server, state, job.target_id)
    except IndexUnavailable as error:
        telemetry.log_failure("The index will catch up when OpenSearch is back", error)
        return None


def _is_sound(tx: Transaction, server: SearchServer, state: Row) -> bool:
    """The marks differ if the index is lost, or if it or the database was restored from a backup."""
    is_current = state.get("live_model") == tx.models.embedder.model
    return is_current and indexes.read_mark(server, state["live"]) == state["mark"]


def _checked_state(tx: Transaction, server: SearchServer) -> Row:
    """Starts a build if there is no usable index, and none is being built."""
    state, model = _state(tx), tx.models.embedder.model
    if not _is_sound(tx, server, state):
        _save(tx, live=None, live_model=None)
    building_is_lost = state.get("copied_to") and state["building"] not in indexes.existing(server)
    building_is_stale = state.get("building_model") not in (None, model)
    if building_is_lost or building_is_stale or not (state.get("building") or is_live(tx)):
        start_rebuild(tx)
    return _state(tx)


def _build_more(tx: Transaction, server: SearchServer, state: Row) -> None:
    name = state["building"]
    if state["copied_to"] is None:
        indexes.create(server, name, dimension=len(tx.models.embedder.embed_query("dimension")[0]))
    rows = _batch(tx, "true", state["copied_to"])
    written = documents.write(server, name, rows, searchable=False)
    if len(rows) == BATCH:
        _save(tx, copied_to=rows[-1]["id"])
    else:
        indexes.write_mark(server, name, 1)
        indexes.make_live(server, tx.workspace_id, name)
        _save(
            tx,
            live=name,
            mark=1,
            live_model=state["building_model"],
            building=None,
            building_model=None,
            copied_to=None,
        )
    # While an older index serves, a confirmation is about that one, and a copy can only withdraw it.
    _record(tx, [row for row in rows if state["live"] is None or row["id"] not in written], written)


def _confirm_more(tx: Transaction, server: SearchServer, state: Row, after: UUID | None) -> Continue | None:
    rows = _batch(tx, UNCONFIRMED, after)
    written = documents.write(server, state["live"], rows, searchable=True)
    if written:
        indexes.write_mark(server, state["live"], state["mark"] + 1)
        _save(tx, mark=state["mark"] + 1)
    _record(tx, rows, written)
    if len(rows) == BATCH:
        return Continue(rows[-1]["id"])
    # Once more from the start, for what changed meanwhile. A round that confirms nothing is the last.
    return Continue() if written else None


def _batch(tx: Transaction, condition: str, after: UUID | None) -> list[Row]:
    return tx.rows(
        f"{documents.SELECT} AND {condition} AND m.id > %(after)s ORDER BY m.id LIMIT %(batch)s",
        after=after or _START,
        model=tx.models.embedder.model,
        batch=BATCH,
    )


def _record(tx: Transaction, rows: Sequence[Row], written: Collection[UUID]) -> None:
    tx.execute(
        """WITH locked AS (
               SELECT id FROM memories WHERE workspace_id = %(workspace_id)s AND id = ANY(%(ids)s)
               ORDER BY id FOR NO KEY UPDATE)
           UPDATE memories m SET indexed_revision = sent.revision
           FROM locked JOIN unnest(%(ids)s::uuid[], %(revisions)s::bigint[]) AS sent (id, revision) USING (id)
           WHERE m.id = locked.id""",
        ids=[row["id"] for row in rows],
        revisions=[row["revision"] if row["id"] in written else 0 for row in rows],
    )


def _state(tx: Transaction) -> Row:
    return tx.first("SELECT * FROM search_indexes WHERE workspace_id = %(workspace_id)s") or {}


def _save(tx: Transaction, **columns: Any) -> None:
    tx.execute("INSERT INTO search_indexes (workspace_id) VALUES (%(workspace_id)s) ON CONFLICT DO NOTHING")
    assignments = ", ".join(f"{column} = %({column})s" for column in columns)
    tx.execute(f"UPDATE search_indexes SET {assignments} WHERE workspace_id = %(workspace_id)s", **columns)
