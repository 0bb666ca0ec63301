"""Removes the chain's oldest entries, and leaves a signed floor from which the rest still verifies."""

from datetime import datetime, timedelta
from itertools import takewhile

from memoryops.ledger import chain, keys, sealing
from memoryops.ledger.heads import Heads, link_of
from memoryops.platform import telemetry
from memoryops.platform.session import Session

# So that a floor is signed about once a day, and not each minute.
_SLACK = timedelta(days=1)


def expire(session: Session, heads: Heads, before: datetime) -> None:
    if not any(entry["occurred_at"] < before - _SLACK for entry in sealing.sealed(session, 0, 1)):
        return
    sealing.lock(session)
    floor, signed_up_to = link_of(heads.latest("floor")), link_of(heads.latest()).seq
    entries = sealing.sealed(session, 0, sealing.BATCH)
    old = list(
        takewhile(lambda entry: entry["occurred_at"] < before and entry["seq"] <= signed_up_to, entries)
    )
    # Some lie below the floor if the commit after it failed.
    reached, broken = chain.follow(floor, (entry for entry in old if entry["seq"] > floor.seq))
    if broken or (reached != floor and not heads.vouch_for(reached)):
        telemetry.logger.error("The ledger is broken, so it is kept whole", workspace_id=heads.workspace_id)
        return
    if reached != floor:
        heads.keep(heads.sign("floor", [reached]))
    if old:
        keys.remove(session, [(entry, keys.of(entry) | keys.of_ids(entry)) for entry in old])
        session.execute("SELECT expire_entries(%(up_to)s)", up_to=old[-1]["seq"])
