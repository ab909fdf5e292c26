"""Telling whether an async step can go on by itself, or waits only for its calls.

A step's code carries a mark in a context variable, which its tasks, callbacks and `to_thread`
functions inherit. The step's first task puts the mark down while it waits for a call. The mark is
otherwise held only weakly, so once it is gone, nothing that inherited it is left to run.

While it is not gone, the tasks that carry it are looked at. asyncio does not say what a task
waits for, so this reads `_fut_waiter`, as anyio does.
"""

import asyncio
import weakref
from contextvars import ContextVar
from typing import Any

# A task that waits in one of these modules waits for another branch.
_JOINS = ("asyncio.tasks", "asyncio.taskgroups", "asyncio.locks", "asyncio.queues")


class _Mark:
    pass


_carried: ContextVar[_Mark | None] = ContextVar("foliot_step", default=None)


class Branches:
    """Of one step."""

    def __init__(self) -> None:
        self._mark = weakref.ref(_Mark())

    def mark(self) -> _Mark:
        mark = self._mark() or _Mark()
        self._mark = weakref.ref(mark)
        return mark

    def enter(self) -> None:
        """From here on, the current task runs the step's own code."""
        _carried.set(self.mark())

    def leave(self) -> None:
        _carried.set(None)

    @property
    def are_all_in_calls(self) -> bool:
        return self._mark() is None

    def is_any_busy(self) -> bool:
        """Whether one waits for neither a call nor another branch, but a socket or a timer."""
        mark = self._mark()
        return mark is not None and any(
            _mark_of(task) is mark and not _is_idle(task) for task in asyncio.all_tasks()
        )


class Result(asyncio.Future[None]):
    """What a branch waits on for a call. Once settled, it holds the mark until the branch wakes."""

    def __init__(self, branches: Branches) -> None:
        super().__init__()
        self._branches = branches

    def give(self) -> None:
        self._mark = self._branches.mark()
        self.set_result(None)

    def cancel(self, msg: Any = None) -> bool:
        self._mark = self._branches.mark()
        return super().cancel(msg)


def _mark_of(task: Any) -> object:
    if hasattr(task, "get_context"):
        return task.get_context().get(_carried)
    # Before Python 3.12, a task's context shows only in the callback that will wake it.
    for callback, context in getattr(task._fut_waiter, "_callbacks", None) or ():
        if getattr(callback, "__self__", None) is task:
            return context.get(_carried)
    return None


def _is_idle(task: Any) -> bool:
    """Whether it waits for a call, or for another branch."""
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
