"""The outbox's table."""

from memoryops.core.transaction import Transaction
from memoryops.platform.tables import OF_THIS_INSTALLATION, Erasing, Table


def _discard_dead_letters(tx: Transaction, erasing: Erasing) -> None:
    erasing.counts["dead_letters"] = tx.execute(
        """DELETE FROM jobs WHERE workspace_id = %(workspace_id)s AND failed_at IS NOT NULL
             AND target_id = ANY(%(ids)s) AND kind = ANY(%(kinds)s)""",
        ids=[*erasing.memory_ids, *erasing.event_ids],
        kinds=["embed_memory", "summarize_memory", "extract", "interpret_event", "reinterpret_event"],
    )


TABLES = [Table("jobs", {"residue": _discard_dead_letters}, OF_THIS_INSTALLATION)]
