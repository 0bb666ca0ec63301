"""The SDK's I/O, once blocking and once for asyncio."""

import asyncio
import ipaddress
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from itertools import count

import httpx

from memoryops.client.calls import Call, ReplyT
from memoryops.client.retries import Retries


@dataclass(frozen=True)
class Blocking:
    http: httpx.Client
    retries: Retries

    def send(self, request: httpx.Request) -> httpx.Response:
        tries = count()
        while True:
            try:
                response = self.http.send(request)
            except httpx.RequestError as error:
                time.sleep(self.retries.wait_after(request, error, next(tries)))
                continue
            if response.is_success:
                return response
            time.sleep(self.retries.wait_after(request, response, next(tries)))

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
        tries = count()
        while True:
            try:
                response = await self.http.send(request)
            except httpx.RequestError as error:
                await asyncio.sleep(self.retries.wait_after(request, error, next(tries)))
                continue
            if response.is_success:
                return response
            await asyncio.sleep(self.retries.wait_after(request, response, next(tries)))

    async def one(self, call: Call[ReplyT]) -> ReplyT:
        return call.read(await self.send(call.request(self.http)))

    async def all(self, call: Call[ReplyT] | None) -> AsyncIterator[ReplyT]:
        while call:
            items, call = call.read_page(await self.send(call.request(self.http)))
            for item in items:
                yield item


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"
