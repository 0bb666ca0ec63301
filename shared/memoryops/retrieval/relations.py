"""What other memories say of a candidate: they support it, contradict it, or have replaced what it states."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.knowledge.contradictions import IN_DISPUTE
from memoryops.platform.session import Prepared, id_array
from memoryops.search.visibility import Filters, Visibility, memory_by_id

# For a row of `memories m`. Most have none, and then cost no further statement.
HAS_LINKS = """(EXISTS (SELECT FROM links WHERE target_id = m.id OFFSET 0)
                OR EXISTS (SELECT FROM links WHERE source_id = m.id AND relation = 'contradicts' OFFSET 0))"""

_MOST_PER_MEMORY = 50


@dataclass(frozen=True)
class Relations:
    supported_by: list[UUID] = field(default_factory=list)
    contradicted_by: list[UUID] = field(default_factory=list)
    ended_facts: list[UUID] = field(default_factory=list)
    """Those that cite it, and no longer hold."""

    @property
    def backing(self) -> int:
        return len(self.supported_by) - len(self.contradicted_by)


def of(tx: Transaction, ids: Sequence[UUID], searched: Visibility) -> dict[UUID, Relations]:
    """The search's filters do not hide the other end, but its scope and its time do."""
    if not ids:
        return {}
    visibility = replace(searched, filters=Filters(), superseded=True)
    rows = tx.tuples(
        Prepared(
            f"""SELECT candidate, relation, other FROM unnest(%(ids)s::uuid[]) candidate, LATERAL (
                    SELECT relation, other FROM (
                        SELECT relation, source_id AS other, resolved_at FROM links
                        WHERE target_id = candidate
                        UNION ALL
                        SELECT relation, target_id, resolved_at FROM links
                        WHERE source_id = candidate AND relation = 'contradicts') l, {memory_by_id("other")}
                    WHERE {visibility.where} AND CASE relation
                        WHEN 'supports' THEN (m.superseded_at <= %(moment)s) IS NOT TRUE
                        WHEN 'contradicts' THEN resolved_at IS NULL AND {IN_DISPUTE}
                        WHEN 'derived_from' THEN m.kind = 'fact' AND m.superseded_at <= %(moment)s END
                    LIMIT {_MOST_PER_MEMORY}) found"""
        ),
        ids=id_array(ids),
        moment=searched.as_of or tx.now,
        **visibility.values,
    )
    found: defaultdict[UUID, Relations] = defaultdict(Relations)
    for candidate, relation, other in rows:
        own = found[candidate]
        lists = {"supports": own.supported_by, "contradicts": own.contradicted_by}
        lists.get(relation, own.ended_facts).append(other)
    return dict(found)
