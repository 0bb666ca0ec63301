"""Loads hits in the order in which they are returned, with what must be said of each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.domain.visibility import Visibility
from memoryops.memories import store
from memoryops.memories.models import Memory
from memoryops.memories.versions import as_they_were
from memoryops.retrieval.scoring import Scored
from memoryops.retrieval.standing import Standings


class Loaded(NamedTuple):
    memories: Iterable[Memory]
    standings: Standings


def load(
    tx: Transaction, hits: Mapping[UUID, Scored], wanted: Sequence[UUID], visibility: Visibility
) -> Loaded:
    """One round trip. `hits` has every candidate, best first, and `wanted` those to return."""
    memories = store.load_lazily(tx, wanted, visibility)
    standings = Standings(tx, [hits[each].candidate for each in wanted], visibility)
    tx.flush()
    as_of = visibility.as_of
    return Loaded(memories if as_of is None else as_they_were(tx, list(memories), as_of), standings)
