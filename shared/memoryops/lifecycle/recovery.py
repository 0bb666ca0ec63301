"""The job that brings a workspace of schema 9 under today's rules.

Where nobody chose pruning, what was pruned is restored, or made again from its raw events. What a source
deleted loses its text, and its raw events go with the next purge.
"""

from collections.abc import Collection, Sequence
from itertools import chain
from uuid import UUID

from memoryops.core.audit import Audit
from memoryops.core.caller import RequestOrigin
from memoryops.core.transaction import Transaction
from memoryops.documents.upkeep import revive_with_documents
from memoryops.ingest import tombstones
from memoryops.knowledge import withdrawal
from memoryops.ledger import keys
from memoryops.ledger.entries import Subject
from memoryops.memories import store
from memoryops.memories.models import Cause, versions_of
from memoryops.pipeline.outbox import enqueue_groups, in_groups
from memoryops.pipeline.runner import Continue, Job
from memoryops.platform.session import Row
from memoryops.workspaces.store import keyless_caller

BATCH = 200

_PASSES = ("workspace.decay", "lifecycle.decay")
# The ledger's entries that changed or removed a memory, the latest first.
_CHANGES = f"""
    SELECT action, coalesce(diff, '{{}}') AS diff
    FROM ledger_entries e LEFT JOIN ledger_details d ON d.entry_id = e.id
    WHERE id = ANY(ARRAY({keys.ABOUT})) AND error IS NULL AND operation IN ('ADD', 'UPDATE', 'DELETE')
      AND (action, operation) <> ('event.interpret', 'ADD')
    ORDER BY occurred_at DESC, id DESC"""


def recover(tx: Transaction, job: Job) -> Continue | None:
    """Memories and tombstones are taken together, in the order of their ids."""
    ids = tx.column(
        """(SELECT id FROM memories WHERE workspace_id = %(workspace_id)s AND id > %(after)s
              AND deleted_because IN ('pruned', 'source') ORDER BY id LIMIT %(batch)s)
           UNION ALL
           (SELECT id FROM tombstones WHERE workspace_id = %(workspace_id)s AND id > %(after)s
            ORDER BY id LIMIT %(batch)s)
           ORDER BY id LIMIT %(batch)s""",
        after=job.target_id or UUID(int=0),
        batch=BATCH,
    )
    chose_pruning = job.models.config.pruning_enabled
    memories = store.lock_and_load(tx, ids, store.ANY_STATE)
    withdrawal.scrub(tx, [each for each in memories if each.deleted_because == "source"])
    restored = [] if chose_pruning else revive_with_documents(tx, ids, ["pruned"])
    _read_again(tx, ids, ["source"] if chose_pruning else ["source", "pruned"])
    if restored and (caller := keyless_caller(tx, "lifecycle:recover", RequestOrigin(str(job.id)))):
        subject = Subject("workspace", tx.workspace_id, versions_of(restored))
        Audit(caller, "lifecycle.recover", "UPDATE").record(tx, subject)
    return Continue(ids[-1]) if len(ids) == BATCH else None


def _read_again(tx: Transaction, tombstone_ids: list[UUID], causes: Collection[Cause]) -> None:
    """Takes away the tombstones of what was purged for these causes, and has their events read again."""
    query = """SELECT id, events FROM tombstones
               WHERE workspace_id = %(workspace_id)s AND id = ANY(%(ids)s) AND events <> '{}'"""
    lifted = {
        tombstone: events
        for tombstone, events in tx.tuples(query, ids=tombstone_ids)
        if (found := {_cause(tx, each) for each in _purged_of(tx, events[0])}) and found <= set(causes)
    }
    tombstones.lift(tx, list(lifted))
    enqueue_groups(tx, "reinterpret_event", in_groups(sorted(set(chain(*lifted.values())))), "bulk")


def _purged_of(tx: Transaction, event_id: UUID) -> list[UUID]:
    """The memories that an event made, and that are gone."""
    return tx.column(
        f"""SELECT DISTINCT made::uuid FROM ledger_entries, json_object_keys(versions) made
            WHERE id = ANY(ARRAY({keys.ABOUT})) AND action = 'event.interpret'
              AND NOT EXISTS (SELECT FROM memories WHERE id = made::uuid)""",
        about=[event_id],
    )


def _cause(tx: Transaction, memory_id: UUID) -> Cause | None:
    """Why a memory was deleted. A tombstone does not say, but the ledger does. None where it is not sure."""
    changes = tx.rows(_CHANGES, about=[memory_id])
    if len(changes) < 2 or changes[0]["action"] not in _PASSES:
        return None
    deletion = changes[1]
    if deletion["action"] == "event.interpret":
        return "source"
    if deletion["action"] not in _PASSES or not deletion["diff"].get("pruned"):
        return None
    # One entry lists both what a pass pruned and what had expired.
    return None if deletion["diff"].get("expired") and _could_expire(tx, changes) else "pruned"


def _could_expire(tx: Transaction, changes: Sequence[Row]) -> bool:
    if any({"expires_at", "governance"} & set(each["diff"].get("changed", ())) for each in changes):
        return True
    return bool(
        tx.execute(
            """SELECT FROM (SELECT governance FROM namespaces UNION ALL SELECT governance FROM integrations) g
               WHERE coalesce(governance ->> 'retain_days', governance ->> 'retain_until') IS NOT NULL"""
        )
    )
