"""Notices when a note contradicts another."""

from collections.abc import Iterable

from memoryops.core.transaction import Transaction
from memoryops.memories import links
from memoryops.memories.likeness import contradict
from memoryops.memories.merges import scope_of
from memoryops.memories.models import Memory
from memoryops.search.visibility import memory_by_id

COSINE = 0.7
FINDER = "knowledge:contradictions"

# An event only reports what somebody said or did at the time.
_STATEMENTS = ("note", "merge", "cognitive")


def record(tx: Transaction, memory: Memory, neighbours: Iterable[Memory]) -> int:
    """With the latest earlier one only, so that a series of readings is no web. Returns 1 if that is news."""
    rivals = [
        other.id
        for other in neighbours
        if other.id < memory.id
        and {memory.kind, other.kind} <= set(_STATEMENTS)
        and scope_of(other) == scope_of(memory)
        and contradict(memory.content, other.content)
    ]
    return links.add_pairs(tx, "contradicts", [(memory.id, max(rivals))] if rivals else [], by=FINDER)


def reconsider(tx: Transaction, edited: Memory) -> None:
    """Drops the open contradictions that we found, and that its new text has settled."""
    rivals = tx.tuples(
        f"""SELECT l.id, m.content
            FROM links l, {memory_by_id("CASE WHEN source_id = %(id)s THEN target_id ELSE source_id END")}
            WHERE (source_id = %(id)s OR target_id = %(id)s) AND relation = 'contradicts'
              AND created_by = %(finder)s AND resolved_at IS NULL""",
        id=edited.id,
        finder=FINDER,
    )
    if settled := [link for link, content in rivals if not contradict(edited.content, content)]:
        tx.execute("DELETE FROM links WHERE id = ANY(%(ids)s)", ids=settled)
