"""Telling whether an async step can go on by itself, or waits only for its calls.

asyncio does not say what a task waits for, so this reads `_fut_waiter`, as anyio does.
"""

import asyncio
from contextvars import ContextVar
from typing import Any

step_of: ContextVar[object] = ContextVar("foliot_step", default=None)
"""Inherited by each asyncio task that a step starts."""

# One that waits in these waits for another branch.
_JOINS = ("asyncio.tasks", "asyncio.taskgroups", "asyncio.locks", "asyncio.queues")


class Result(asyncio.Future[None]):
    """What a branch waits on for a call."""


def is_busy(step: object) -> bool:
    """Whether a branch waits for anything else, such as a socket or `asyncio.sleep`."""
    return any(_step_of(task) is step and not _is_held(task) for task in asyncio.all_tasks())


def _step_of(task: Any) -> object:
    if hasattr(task, "get_context"):
        return task.get_context().get(step_of)
    # Before Python 3.12, a task's context shows only in the callback that will wake it.
    for callback, context in getattr(task._fut_waiter, "_callbacks", None) or ():
        if getattr(callback, "__self__", None) is task:
            return context.get(step_of)
    return None


def _is_held(task: Any) -> bool:
    waiter = task._fut_waiter
    if waiter is None or waiter.done():
        return False
    is_gather = hasattr(waiter, "_children")
    if is_gather or isinstance(waiter, Result | asyncio.Task):
        return True
    inner = task.get_coro()
    while hasattr(getattr(inner, "cr_await", None), "cr_frame"):
        inner = inner.cr_await
    frame = getattr(inner, "cr_frame", None)
    return bool(
        frame and frame.f_globals.get("__name__") in _JOINS and frame.f_code.co_name != "sleep"
    )
