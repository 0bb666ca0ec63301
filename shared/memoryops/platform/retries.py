"""The policy for trying again: wait as long as the other side asks, or else twice as long each time."""

import math
import random
from collections.abc import Callable
from typing import Any

from tenacity import RetryCallState


def retry_options(
    is_worth_retrying: Callable[[BaseException, int], bool],
    *,
    longest_wait: Callable[[], float] = lambda: math.inf,
    first_wait: float = 0.25,
    on_wait: Callable[[float], None] = lambda _: None,
) -> dict[str, Any]:
    """The arguments for tenacity's `Retrying`. The last failure is raised as it is.

    `is_worth_retrying` is given a failure and how many attempts have been made. A failure may have
    `retry_after`, in seconds. If that is longer than `longest_wait`, there is no further attempt.
    """

    def failure(state: RetryCallState) -> BaseException | None:
        return state.outcome.exception() if state.outcome else None

    def wait(state: RetryCallState) -> float:
        asked: float | None = getattr(failure(state), "retry_after", None)
        backoff = min(first_wait * 2.0 ** (state.attempt_number - 1), longest_wait()) * random.uniform(0.5, 1)
        return backoff if asked is None else asked

    return {
        "retry": lambda state: (
            (error := failure(state)) is not None and is_worth_retrying(error, state.attempt_number)
        ),
        "wait": wait,
        "stop": lambda state: state.upcoming_sleep > longest_wait(),
        "before_sleep": lambda state: on_wait(state.upcoming_sleep),
        "reraise": True,
    }
