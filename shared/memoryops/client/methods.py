"""A method is written once, to describe its call. Its client's transport decides whether it is awaited."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from memoryops.client.calls import Call, ReplyT
from memoryops.client.transports import Awaiting, Blocking

P = ParamSpec("P")
TransportT = TypeVar("TransportT", bound=Blocking | Awaiting)


class Resource(Generic[TransportT]):
    def __init__(self, transport: TransportT) -> None:
        self._transport = transport


class _Method(Generic[P, ReplyT]):
    def __init__(self, describe: Callable[Concatenate[Any, P], Call[ReplyT]]) -> None:
        self._describe = describe
        self.__doc__ = describe.__doc__

    def _bound(self, resource: Resource[Any] | None, way: str) -> Any:
        if resource is None:
            return self._describe
        describe = self._describe.__get__(resource)
        perform = getattr(resource._transport, way)
        return wraps(describe)(lambda *values, **named: perform(describe(*values, **named)))


class Single(_Method[P, ReplyT]):
    """Returns the reply."""

    @overload
    def __get__(self, resource: Resource[Blocking], owner: object) -> Callable[P, ReplyT]: ...
    @overload
    def __get__(
        self, resource: Resource[Awaiting], owner: object
    ) -> Callable[P, Coroutine[Any, Any, ReplyT]]: ...
    def __get__(self, resource: Resource[Any] | None, owner: object) -> Any:
        return self._bound(resource, "one")


class Paged(_Method[P, ReplyT]):
    """Iterates over the items of all pages, and fetches each page as it is needed."""

    @overload
    def __get__(self, resource: Resource[Blocking], owner: object) -> Callable[P, Iterator[ReplyT]]: ...
    @overload
    def __get__(self, resource: Resource[Awaiting], owner: object) -> Callable[P, AsyncIterator[ReplyT]]: ...
    def __get__(self, resource: Resource[Any] | None, owner: object) -> Any:
        return self._bound(resource, "all")
