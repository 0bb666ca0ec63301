"""Rate limits per workspace, over a sliding minute that is counted by the second."""

import math
from datetime import timedelta
from functools import partial

from memoryops.core.caller import Caller
from memoryops.core.config import Bucket
from memoryops.core.transaction import Transaction
from memoryops.platform.errors import RateLimited
from memoryops.platform.services import Services
from memoryops.platform.session import LOCK

WINDOW = timedelta(minutes=1)

_IN_WINDOW = "workspace_id = %(workspace_id)s AND bucket = %(bucket)s AND second > %(now)s - %(window)s"

_TAKE = f"""
    WITH used AS (SELECT coalesce(sum(requests), 0) AS requests FROM request_counts WHERE {_IN_WINDOW}),
    taken AS (
        INSERT INTO request_counts
        SELECT %(workspace_id)s, %(bucket)s, date_trunc('second', %(now)s), 1 FROM used
        WHERE requests < %(ceiling)s
        ON CONFLICT (workspace_id, bucket, second) DO UPDATE SET requests = request_counts.requests + 1
    )
    SELECT requests FROM used
"""

# The newest second that, with all after it, fills the allowance: there is room once it leaves the window.
_FREE_AT = f"""
    SELECT max(second) + %(window)s AS free_at
    FROM (
        SELECT second, sum(requests) OVER (ORDER BY second DESC) AS since
        FROM request_counts WHERE {_IN_WINDOW}
    ) counts
    WHERE since >= %(ceiling)s
"""


def take(services: Services, caller: Caller, bucket: Bucket, *, allowances: int = 1) -> int:
    """Counts a request, or raises RateLimited. A refused request is not counted.

    With several `allowances` that many times the limit is let through. Returns how many were already full.
    """
    limit = caller.config.rate_limits.limit(bucket, services.settings.rate_limit_factor)
    now = services.clock()
    values = {"bucket": bucket, "now": now, "window": WINDOW, "ceiling": limit * allowances}
    # A transaction of its own: the lock is not held during the work, and failed work still counts.
    ask = partial(services.database.at_once, caller.workspace_id, **values)
    used: int = ask(f"{LOCK}; {_TAKE}", lock=f"rate:{bucket}")[0]["requests"]
    if used >= limit * allowances:
        wait = (ask(_FREE_AT)[0]["free_at"] or now) - now
        seconds = max(1, math.ceil(min(wait, WINDOW).total_seconds()))
        raise RateLimited(f"The {bucket} limit of {limit} requests a minute is used up.", seconds)
    return used // limit


def expire(tx: Transaction) -> None:
    tx.execute(
        "DELETE FROM request_counts WHERE workspace_id = %(workspace_id)s AND second < %(cutoff)s",
        cutoff=tx.now - 2 * WINDOW,
    )
