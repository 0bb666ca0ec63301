"""SQS, locally: batches, delays, receive counts and dead-letter queues, in memory.

Losing it loses nothing, because the `jobs` table is the record and the sweep sends from there.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from memoryops.pipeline.runner import retry_delay
from memoryops.platform.errors import MemoryOpsError
from memoryops.platform.ids import new_id
from memoryops_functions.topology import Queue
from memoryops_runtime.events import Event, sqs_record
from memoryops_runtime.frames import Kind


@dataclass
class _Message:
    body: str
    id: str = field(default_factory=lambda: str(new_id()))
    receives: int = 0


class Queues:
    def __init__(self) -> None:
        self._visible: defaultdict[str, deque[_Message]] = defaultdict(deque)
        self._postponed: dict[str, int] = {}
        self._arrival = asyncio.Event()

    def call(self, kind: Kind, arguments: list[Any]) -> None:
        """What a worker asks of the queues."""
        if kind == Kind.SEND:
            name, bodies, delay = arguments
            self._put(name, [_Message(body) for body in bodies], delay)
        else:
            receipt_handle, seconds = arguments
            self._postponed[receipt_handle] = seconds

    async def feed(self, queues: Sequence[Queue], invoke: Callable[[Event], Awaitable[Any]]) -> None:
        """Delivers batches to a function, for ever, always from the first of these queues that has any."""
        while True:
            queue = next((queue for queue in queues if self._visible[queue.name]), None)
            if queue is None:
                self._arrival.clear()
                await self._arrival.wait()
            else:
                await self._deliver(queue, invoke)

    async def _deliver(self, queue: Queue, invoke: Callable[[Event], Awaitable[Any]]) -> None:
        visible = self._visible[queue.name]
        batch = [visible.popleft() for _ in range(min(queue.batch_size, len(visible)))]
        for message in batch:
            message.receives += 1
        records = [sqs_record(queue.name, message.id, message.body, message.receives) for message in batch]
        try:
            failures = (await invoke({"Records": records}))["batchItemFailures"]
            failed = {failure["itemIdentifier"] for failure in failures}
        except MemoryOpsError:
            failed = {message.id for message in batch}
        for message in batch:
            # SQS would wait out the visibility time-out after a crash. Here we know that the worker is gone.
            wait = self._postponed.pop(message.id, retry_delay(message.receives))
            if message.id not in failed:
                continue
            if message.receives < queue.max_receives:
                self._put(queue.name, [message], wait)
            elif queue.dead_letter_queue:
                self._put(queue.dead_letter_queue, [_Message(message.body)], 0)

    def _put(self, name: str, messages: list[_Message], delay: float) -> None:
        if delay:
            asyncio.get_running_loop().call_later(delay, self._put, name, messages, 0)
        else:
            self._visible[name].extend(messages)
            self._arrival.set()
