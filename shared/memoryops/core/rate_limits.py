"""Rate limits per workspace, over a sliding minute that is counted by the second."""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from memoryops.core.config import DEFAULT_RATE_LIMITS, Bucket
from memoryops.core.transaction import Transaction
from memoryops.platform.errors import RateLimited
from memoryops.platform.queries import Query
from memoryops.platform.services import Services
from memoryops.platform.session import Result, Session

WINDOW = timedelta(minutes=1)

LOCK = Query(
    "lock_bucket",
    """SELECT pg_advisory_xact_lock(
           hashtextextended(current_workspace() || 'rate:' || %(bucket)s::text, 0))::text""",
)
# A refused request is not counted. There is room again once the newest second that, with all after it,
# fills the allowance has left the window.
COUNT = Query(
    "count_request",
    """WITH allowed AS (
           SELECT CASE WHEN stated ~ '^[1-9][0-9]{0,7}$' THEN stated::bigint
             ELSE %(default)s::bigint END AS each
           FROM (SELECT config -> 'rate_limits' ->> %(bucket)s::text AS stated FROM workspaces
                 WHERE workspace_id = current_workspace()) workspace),
       recent AS (
           SELECT second, sum(requests) OVER (ORDER BY second DESC) AS since FROM request_counts
           WHERE workspace_id = current_workspace() AND bucket = %(bucket)s
             AND second > %(now)s::timestamptz - %(window)s::interval),
       usage AS (
           SELECT each AS per_minute, coalesce((SELECT max(since) FROM recent), 0) AS used,
                  (SELECT max(second) + %(window)s - %(now)s FROM recent
                   WHERE since >= each * %(allowances)s::integer) AS wait
           FROM allowed),
       counted AS (
           INSERT INTO request_counts
           SELECT current_workspace(), %(bucket)s, date_trunc('second', %(now)s), 1 FROM usage
           WHERE wait IS NULL
           ON CONFLICT (workspace_id, bucket, second) DO UPDATE SET requests = request_counts.requests + 1)
       SELECT per_minute, used, wait FROM usage""",
)


@dataclass(frozen=True)
class Usage:
    """The count of one request, as it comes back from the database."""

    bucket: Bucket
    result: Result

    def enforce(self) -> int:
        """Raises RateLimited if the request was refused. Else returns the minutes to defer its job."""
        row = self.result.first
        if row is None:  # The workspace does not exist yet, or any more.
            return 0
        if row["wait"] is not None:
            seconds = max(1, math.ceil(min(row["wait"], WINDOW).total_seconds()))
            limit = row["per_minute"]
            raise RateLimited(f"The {self.bucket} limit of {limit} requests a minute is used up.", seconds)
        return int(row["used"] // row["per_minute"])


def count(
    session: Session,
    services: Services,
    bucket: Bucket,
    *,
    allowances: int = 1,
    query: Query = COUNT,
    **values: Any,
) -> Usage:
    """Queues the count of a request, and a commit: so the lock is soon free, and failed work still counts.

    With several `allowances`, that many times the limit is let through.
    """
    session.send(LOCK, bucket=bucket)
    default = DEFAULT_RATE_LIMITS[bucket] * services.settings.rate_limit_factor
    values |= {"bucket": bucket, "default": default, "allowances": allowances, "window": WINDOW}
    result = session.send(query, now=services.clock(), **values)
    session.commit(wait=False)
    return Usage(bucket, result)


def expire(tx: Transaction) -> None:
    tx.execute(
        "DELETE FROM request_counts WHERE workspace_id = %(workspace_id)s AND second < %(cutoff)s",
        cutoff=tx.now - 2 * WINDOW,
    )
