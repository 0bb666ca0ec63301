"""The SDK's I/O, once blocking and once for asyncio."""

import ipaddress
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
from tenacity import AsyncRetrying, Retrying

from memoryops.client.calls import Call, ReplyT
from memoryops.client.errors import Unreachable, error_of, origin_of
from memoryops.client.retries import Retries


@dataclass(frozen=True)
class Blocking:
    http: httpx.Client
    retries: Retries

    def send(self, request: httpx.Request) -> httpx.Response:
        def attempt() -> httpx.Response:
            with _reaching(request):
                return _successful(self.http.send(request))

        return Retrying(**self.retries.options(request))(attempt)

    def one(self, call: Call[ReplyT]) -> ReplyT:
        return call.read(self.send(call.request(self.http)))

    def all(self, call: Call[ReplyT] | None) -> Iterator[ReplyT]:
        while call:
            items, call = call.read_page(self.send(call.request(self.http)))
            yield from items


@dataclass(frozen=True)
class Awaiting:
    http: httpx.AsyncClient
    retries: Retries

    async def send(self, request: httpx.Request) -> httpx.Response:
        async def attempt() -> httpx.Response:
            with _reaching(request):
                return _successful(await self.http.send(request))

        return await AsyncRetrying(**self.retries.options(request))(attempt)

    async def one(self, call: Call[ReplyT]) -> ReplyT:
        return call.read(await self.send(call.request(self.http)))

    async def all(self, call: Call[ReplyT] | None) -> AsyncIterator[ReplyT]:
        while call:
            items, call = call.read_page(await self.send(call.request(self.http)))
            for item in items:
                yield item


@contextmanager
def _reaching(request: httpx.Request) -> Iterator[None]:
    try:
        yield
    except httpx.RequestError as error:
        reason = str(error) or type(error).__name__
        raise Unreachable(f"Cannot reach {origin_of(request.url)}: {reason}. Check MEMORYOPS_URL.") from None


def _successful(response: httpx.Response) -> httpx.Response:
    if not response.is_success:
        raise error_of(response)
    return response


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"
