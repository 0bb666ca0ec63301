"""Who goes first when the cores are few: ordinary requests, then a flood's, then background work.

A low priority for the process is not enough, since PostgreSQL does its part of the work at the usual one.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress

from memoryops_runtime.slots import Slots

# One caller's unanswered requests for each core. Fewer are a burst, such as any short pause leaves behind.
_FLOOD = 4
# After an ordinary request, another is expected for this long.
_EXPECTED_SECONDS = 0.25
# Giving way slows work and never stops it: the first in line waits no longer than this, and nobody than that.
_TURN_SECONDS, _LONGEST_SECONDS = 0.5, 5


class _Lane:
    """Work that gives way to ordinary requests, and to the lane ahead of it."""

    def __init__(self, ahead: "_Lane | None" = None) -> None:
        self.line = Slots(1)
        self.running: Counter[Hashable] = Counter()
        self._ahead = ahead

    def cores_taken(self) -> int:
        return self.running.total() + (self._ahead.cores_taken() if self._ahead else 0)


class Precedence:
    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._unanswered: Counter[Hashable] = Counter()
        self._ordinary: Counter[Hashable] = Counter()
        self._expected: Counter[Hashable] = Counter()
        self._floods = _Lane()
        self._background = _Lane(ahead=self._floods)
        self._work_ended = asyncio.Event()

    @asynccontextmanager
    async def request(self, caller: Hashable) -> AsyncIterator[None]:
        is_flooding = self._unanswered[caller] >= _FLOOD * self._cores
        with self._counted(self._unanswered, caller):
            async with self._giving_way(self._floods, caller) if is_flooding else self._going_first(caller):
                yield

    def background(self, function: str) -> AbstractAsyncContextManager[None]:
        return self._giving_way(self._background, function)

    @asynccontextmanager
    async def _going_first(self, caller: Hashable) -> AsyncIterator[None]:
        with self._counted(self._ordinary, caller), self._counted(self._expected, caller, _EXPECTED_SECONDS):
            yield

    @asynccontextmanager
    async def _giving_way(self, lane: _Lane, caller: Hashable) -> AsyncIterator[None]:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_SECONDS), lane.line.taken_by(caller):
                async with asyncio.timeout(_TURN_SECONDS):
                    await self._room_in(lane, caller)
        with self._counted(lane.running, caller):
            yield

    async def _room_in(self, lane: _Lane, caller: Hashable) -> None:
        """One core stays free while another caller's request is expected."""

        def others(counts: Counter[Hashable]) -> int:
            return counts.total() - counts[caller]

        spare_cores = max(self._cores - 1, 1)
        while others(self._expected) and others(self._ordinary) + lane.cores_taken() >= spare_cores:
            self._work_ended.clear()
            await self._work_ended.wait()

    @contextmanager
    def _counted(self, counts: Counter[Hashable], caller: Hashable, lingering: float = 0) -> Iterator[None]:
        def end() -> None:
            counts[caller] -= 1
            if not counts[caller]:
                del counts[caller]
            self._work_ended.set()

        counts[caller] += 1
        try:
            yield
        finally:
            if lingering:
                asyncio.get_running_loop().call_later(lingering, end)
            else:
                end()
