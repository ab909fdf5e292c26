"""Putting an app's hooks around a step's function."""

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    contextmanager,
)
from typing import Any

from foliot_sdk.running.outcomes import StepFunction
from foliot_sdk.task import Task

Hook = Callable[[Task], Iterator[None] | AsyncIterator[None]]
Context = Callable[[Task], AbstractContextManager[None] | AbstractAsyncContextManager[None]]


def as_context(hook: Hook) -> Context:
    if inspect.isasyncgenfunction(hook):
        return asynccontextmanager(hook)
    if inspect.isgeneratorfunction(hook):
        return contextmanager(hook)
    raise TypeError("a hook is a function that takes the task and yields once, undecorated")


def within(contexts: Sequence[Context], function: StepFunction) -> StepFunction:
    """The hooks run on the thread, or in the asyncio task, where the function does."""
    if not contexts:
        return function

    def plain(task: Task) -> Any:
        with ExitStack() as stack:
            for context in contexts:
                if isinstance(manager := context(task), AbstractContextManager):
                    stack.enter_context(manager)
            output = function(task)
            # A decorator can hide an async function, whose work is then still to come.
            return around(task, lambda _: output) if inspect.isawaitable(output) else output
        raise _swallowed()

    async def around(task: Task, begin: Callable[[Task], Awaitable[Any]] = function) -> Any:
        async with AsyncExitStack() as stack:
            for context in contexts:
                if isinstance(manager := context(task), AbstractContextManager):
                    stack.enter_context(manager)
                else:
                    await stack.enter_async_context(manager)
            return await begin(task)
        raise _swallowed()

    return around if inspect.iscoroutinefunction(function) else plain


def _swallowed() -> RuntimeError:
    """Completing the step instead would record work that was not done."""
    return RuntimeError("a hook caught the step's exception, and must raise it or another")
