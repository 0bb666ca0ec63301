"""A function's few local workers, shared fairly. Lambda would start more instead."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakValueDictionary

from memoryops.platform.errors import Unavailable

# API Gateway waits no longer than this.
_QUEUEING_SECONDS = 30


class Slots:
    def __init__(self, size: int) -> None:
        self._size = size
        self._shared = asyncio.Semaphore(size)
        self._places: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def taken_by(self, caller: Hashable) -> AsyncIterator[None]:
        """A caller has only so many places in the queue, so nobody waits behind the whole of its backlog."""
        places = self._places.setdefault(caller, asyncio.Semaphore(self._size))
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(_QUEUEING_SECONDS):
                    await held.enter_async_context(places)
                    await held.enter_async_context(self._shared)
            except TimeoutError:
                raise Unavailable("The service is too busy. Try again shortly.") from None
            yield
