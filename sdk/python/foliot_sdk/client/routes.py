"""Marks for the client's methods, by which one definition serves `Client` and `AsyncClient`.

A method is written once, to block. Its mark leaves it as it is, and tells a type checker that
on an `AsyncClient` it is awaited.
"""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

P = ParamSpec("P")
R_co = TypeVar("R_co", covariant=True)

ROUTES: set[Callable[..., Any]] = set()
LISTINGS: set[Callable[..., Any]] = set()


class Awaited:
    """A client whose methods are awaited."""


class Route(Protocol[P, R_co]):
    @overload
    def __get__(self, on: Awaited, of: object, /) -> Callable[P, Coroutine[Any, Any, R_co]]: ...
    @overload
    def __get__(self, on: object, of: object, /) -> Callable[P, R_co]: ...


class Listing(Protocol[P, R_co]):
    @overload
    def __get__(self, on: Awaited, of: object, /) -> Callable[P, AsyncIterator[R_co]]: ...
    @overload
    def __get__(self, on: object, of: object, /) -> Callable[P, Iterator[R_co]]: ...


def route(method: Callable[Concatenate[Any, P], R_co]) -> Route[P, R_co]:
    ROUTES.add(method)
    return cast(Route[P, R_co], method)


def listing(method: Callable[Concatenate[Any, P], Iterator[R_co]]) -> Listing[P, R_co]:
    LISTINGS.add(method)
    return cast(Listing[P, R_co], method)
