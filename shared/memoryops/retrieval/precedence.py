"""Puts each replacement before what it replaces. Free of I/O."""

from collections.abc import Container, Iterable, Mapping
from itertools import takewhile
from uuid import UUID

from memoryops.retrieval.standing import Replaced


def in_force(replaced: Mapping[UUID, Replaced]) -> dict[UUID, Replaced]:
    """Without the reverts that were themselves reverted."""

    def is_reapplied(each: UUID) -> bool:
        reverts = takewhile(
            lambda step: step in replaced and replaced[step].how == "reverted", _line(each, replaced)
        )
        count = len(list(reverts))
        return count > 0 and count % 2 == 0

    return {each: how for each, how in replaced.items() if not is_reapplied(each)}


def current_first(
    wanted: Iterable[UUID], replaced: Mapping[UUID, Replaced], loaded: Container[UUID]
) -> dict[UUID, UUID]:
    """The memories in their final order, each with the hit whose place it takes. That is most often itself."""
    order: dict[UUID, UUID] = {}
    for hit in (each for each in wanted if each in loaded):
        for each in reversed(_line(hit, replaced)):
            if each in loaded:
                order.setdefault(each, hit)
    return order


def _line(first: UUID, replaced: Mapping[UUID, Replaced]) -> list[UUID]:
    """It, what replaces it, and so on. Two records may each name the other."""
    line = [first]
    while (step := replaced.get(line[-1])) and step.by and step.by not in line:
        line.append(step.by)
    return line
