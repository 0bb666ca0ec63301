"""Keeps a core free for ordinary requests while a flood or a backlog would take them all.

A low priority for the process is not enough, since PostgreSQL does its part of the work at the usual one.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from memoryops_cli.runtime.slots import Slots

# After an ordinary request, another is expected for this long.
_EXPECTED_SECONDS = 0.25
# Giving way slows work and never stops it: the first in line waits no longer than this, and nobody than that.
_TURN_SECONDS, _LONGEST_SECONDS = 0.1, 5


class Precedence:
    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._unanswered: Counter[Hashable] = Counter()
        self._ordinary: Counter[Hashable] = Counter()
        self._expected: Counter[Hashable] = Counter()
        self._giving_way: Counter[Hashable] = Counter()
        self._line = Slots(1)
        self._work_ended = asyncio.Event()

    @asynccontextmanager
    async def request(self, caller: Hashable) -> AsyncIterator[None]:
        """A caller is flooding if its unanswered requests could fill the machine without this one."""
        is_flooding = self._unanswered[caller] >= self._cores
        with self._counted(self._unanswered, caller):
            async with self.giving_way(caller) if is_flooding else self._going_first(caller):
                yield

    @asynccontextmanager
    async def giving_way(self, caller: Hashable) -> AsyncIterator[None]:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_SECONDS), self._line.taken_by(caller):
                async with asyncio.timeout(_TURN_SECONDS):
                    await self._room_for(caller)
        with self._counted(self._giving_way, caller):
            yield

    @asynccontextmanager
    async def _going_first(self, caller: Hashable) -> AsyncIterator[None]:
        with self._counted(self._ordinary, caller), self._counted(self._expected, caller, _EXPECTED_SECONDS):
            yield

    async def _room_for(self, caller: Hashable) -> None:
        def others(counts: Counter[Hashable]) -> int:
            return counts.total() - counts[caller]

        spare_cores = max(self._cores - 1, 1)
        while others(self._expected) and others(self._ordinary) + self._giving_way.total() >= spare_cores:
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
