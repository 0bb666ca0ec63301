"""Applies the journal to a database that was restored from before some of its entries."""

from collections import Counter
from datetime import datetime
from typing import Any
from uuid import UUID

from memoryops.core.audit import Audit
from memoryops.core.caller import RequestOrigin
from memoryops.core.transaction import Transaction
from memoryops.erasure import lineage, receipts, steps
from memoryops.erasure.person import Person
from memoryops.erasure.receipts import ErasureOutcome
from memoryops.ledger import journal
from memoryops.ledger.entries import Subject
from memoryops.ledger.journal import EntryKind, JournalEntry
from memoryops.memories import erased, store
from memoryops.platform.services import Services
from memoryops.workspaces import keys
from memoryops.workspaces.store import keyless_caller, workspace_ids


def apply_journal(services: Services) -> Counter[EntryKind]:
    """Returns how many entries of each kind the database lacked. It runs before anything is served."""
    applied = Counter[EntryKind]()
    for workspace_id in workspace_ids(services):
        for entry in _missing(services, workspace_id):
            with Transaction(services, workspace_id, write_lock="exclusive") as tx:
                caller = keyless_caller(tx, "journal", RequestOrigin(str(entry.id)))
                if caller is None:
                    break
                fields = journal.read(services, entry)
                if entry.kind == "erasure":
                    _erase_again(tx, services, entry.id, fields)
                else:
                    keys.mark_revoked(tx, entry.id, datetime.fromisoformat(fields["revoked_at"]))
                subject = Subject("erasure" if entry.kind == "erasure" else "key", entry.id)
                Audit(caller, f"journal.{entry.kind}", "DELETE").record(tx, subject)
            applied[entry.kind] += 1
    return applied


def _missing(services: Services, workspace_id: UUID) -> list[JournalEntry]:
    entries = journal.entries_of(services, workspace_id)
    if not entries:
        return []
    with Transaction(services, workspace_id) as tx:
        done = set(tx.column("SELECT id FROM erasures WHERE workspace_id = %(workspace_id)s"))
        live = set(
            tx.column("SELECT id FROM api_keys WHERE workspace_id = %(workspace_id)s AND revoked_at IS NULL")
        )
    return [each for each in entries if (each.id not in done if each.kind == "erasure" else each.id in live)]


def _erase_again(tx: Transaction, services: Services, erasure_id: UUID, fields: dict[str, Any]) -> None:
    outcome = ErasureOutcome(**fields["receipt"]["statement"])
    marks = {bytes.fromhex(mark) for mark in fields["marks"]}
    erased.add(tx, marks)
    person = Person.marked(tx, services, marks)
    # The backup may hold memories of theirs that had been purged by the time of the erasure.
    theirs = store.load(tx, [*outcome.memory_ids, *person.memories(tx)], store.ANY_STATE)
    named = set(outcome.memory_ids)
    ids = [each.id for each in theirs if each.id in named or each.created_at <= outcome.erased_at]
    memories = store.lock_and_load(tx, lineage.with_all_made_from(tx, ids), store.ANY_STATE)
    steps.carry_out(tx, services, memories, person)
    erased.add(tx, erased.added(tx), outcome.erased_at)
    receipts.keep(tx, erasure_id, fields["receipt"])
