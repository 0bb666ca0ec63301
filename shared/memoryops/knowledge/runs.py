"""What a run of claims means for its fact: which fact it is, what it cites, and what it contradicts."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from uuid import UUID

from memoryops.knowledge.timeline import Claim, Run

_MOST_CITED = 50
_QUANTITY = re.compile(r"[$€£]?-?\d[\d.,]* ?[^\W\d]{0,20}%?|true|false|yes|no|on|off|enabled|disabled")


def identified(runs: Sequence[Run]) -> dict[Run, UUID]:
    """A run keeps the oldest fact among its claims. Of a fact that was split, the first part keeps it."""
    ids: dict[UUID, Run] = {}
    for run in runs:
        if free := {claim.fact_id for claim in run.claims if claim.fact_id and claim.fact_id not in ids}:
            ids[min(free)] = run
    return {run: fact for fact, run in ids.items()}


def _citing(run: Run) -> list[Claim]:
    """A ticket's later events all repeat its fields, and are evidence only where they name the value."""
    return [run.claims[0], *(claim for claim in run.claims[1:] if claim.excerpt or not claim.event_id)]


def evidence_of(run: Run) -> list[UUID]:
    return list(dict.fromkeys(each for claim in _citing(run) for each in claim.evidence))[:_MOST_CITED]


def events_of(run: Run) -> list[UUID]:
    return [claim.event_id for claim in _citing(run) if claim.event_id][:_MOST_CITED]


def is_quantity(claim: Claim) -> bool:
    return claim.event_id is None and bool(_QUANTITY.fullmatch(claim.key))


def rivals(runs: Sequence[Run]) -> Iterator[tuple[Run, Run]]:
    yield from ((run.successor, run) for run in runs if run.successor and run.is_overruled)
    for earlier, later in pairwise(run for run in runs if is_quantity(run.claims[0])):
        if earlier.claims[0].predicate == later.claims[0].predicate and earlier.holds_at(later.start):
            yield later, earlier
