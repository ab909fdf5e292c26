"""Calling a step's function, and what came of it."""

import asyncio
import inspect
import json
import logging
import os
import sysconfig
import threading
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from foliot.sdk.task import Defer, Fail, Retry, Task

StepFunction = Callable[[Task], Any]

_MAX_MESSAGE = 1500  # The run keeps 2 KiB, and where it was raised comes last.
_LONGEST_DELAY_SECONDS = 10**9
_STEP_ERRORS = (Exception, SystemExit, asyncio.CancelledError)
_LIBRARIES = (
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")),
    os.path.dirname(__file__) + os.sep,
    "<",
)
_starting_loop = threading.Lock()

log = logging.getLogger("foliot.sdk")


@dataclass(frozen=True)
class Completed:
    members: bytes
    """A JSON object with `output`, and `state` if it was patched."""


@dataclass(frozen=True)
class Failed:
    message: str
    retryable: bool = True
    retry_after: float = 0


class Deferred:
    pass


Outcome = Completed | Failed | Deferred


def call(function: StepFunction, task: Task) -> Outcome:
    try:
        output = function(task)
        if inspect.isawaitable(output):
            with _starting_loop:
                loop = _background_loop(os.getpid())
            return asyncio.run_coroutine_threadsafe(_awaited(output, task), loop).result()
    except _STEP_ERRORS as error:
        return _raised(error, task)
    return _returned(output, task)


async def call_async(
    function: StepFunction, task: Task, in_thread: Callable[[Callable[[], Any]], Awaitable[Any]]
) -> Outcome:
    async def output() -> Any:
        is_async = inspect.iscoroutinefunction(function)
        result = function(task) if is_async else await in_thread(lambda: function(task))
        return await result if inspect.isawaitable(result) else result

    return await _awaited(output(), task)


async def _awaited(pending: Awaitable[Any], task: Task) -> Outcome:
    try:
        output = await pending
    except _STEP_ERRORS as error:
        current = asyncio.current_task()
        if isinstance(error, asyncio.CancelledError) and current and current.cancelling():
            raise  # The server gave up on the request, which is no fault of the step.
        return _raised(error, task)
    return _returned(output, task)


@cache
def _background_loop(_pid: int) -> asyncio.AbstractEventLoop:
    """One for each process, since the clients that async steps share are tied to a loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="foliot-async-steps", daemon=True).start()
    return loop


def _returned(output: Any, task: Task) -> Outcome:
    members = {"output": output} | ({"state": task.state_patch} if task.state_patch else {})
    try:
        text = json.dumps(members, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        return Completed(text.encode())
    except (TypeError, ValueError, RecursionError) as error:
        what = "output or state patch" if task.state_patch else "output"
        message = f"the {what} of step '{task.step}' is not JSON: {_text(error)}"
        log.error("%s (run %s)", message, task.run_id)
        # A retry would repeat the step's effects, only to return the same.
        return Failed(message, retryable=False)


def _raised(raised: BaseException, task: Task) -> Outcome:
    error, frames = raised, list(traceback.walk_tb(raised.__traceback__))
    while isinstance(error, BaseExceptionGroup):  # A TaskGroup wraps even a single error.
        error = error.exceptions[0]
        frames += traceback.walk_tb(error.__traceback__)
    if isinstance(error, Defer):
        return Deferred()
    if isinstance(error, Fail):
        return Failed(_text(error) or "the step gave up", retryable=False)
    if isinstance(error, Retry):
        delay = min(error.after, _LONGEST_DELAY_SECONDS)
        return Failed(_text(error) or "the step asked for a retry", retry_after=delay)
    log.error("step '%s' of run %s raised", task.step, task.run_id, exc_info=raised)
    own = [at for at in frames if not at[0].f_code.co_filename.startswith(_LIBRARIES)]
    frame, line = (own or frames)[-1]
    place = f"{os.path.basename(frame.f_code.co_filename)}:{line}, in {frame.f_code.co_name}"
    return Failed(f"{type(error).__name__}: {_text(error)}".removesuffix(": ") + f" ({place})")


def _text(error: BaseException) -> str:
    return str(error).encode(errors="replace")[:_MAX_MESSAGE].decode(errors="ignore")
