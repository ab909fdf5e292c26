"""What came of calling a step's function."""

import logging
import os
import sysconfig
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from foliot_sdk import values
from foliot_sdk.exceptions import CallFailed, Defer, Fail, Retry
from foliot_sdk.replies import CallRef
from foliot_sdk.task import Task

StepFunction = Callable[[Any], Any]
"""It takes a `Task` or an `AsyncTask`, with parameters of any type."""

_MAX_MESSAGE = 1500  # The run keeps 2 KiB, and where it was raised comes last.
_LONGEST_DELAY_SECONDS = 10**9
_LIBRARIES = (
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")),
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    "<",
)

log = logging.getLogger("foliot.sdk")


@dataclass(frozen=True)
class Completed:
    members: bytes
    """The answer, as a JSON object: `output`, `state` and `calls`, or `calls` and `resume`."""


@dataclass(frozen=True)
class Failed:
    message: str
    retryable: bool = True
    retry_after: float = 0
    call: CallRef | None = None
    """The name and number of the failed call that was not caught."""
    calls: list[dict[str, Any]] = field(default_factory=list)


class Deferred:
    pass


Outcome = Completed | Failed | Deferred


def returned(output: Any, task: Task) -> Outcome:
    members = {"output": output} | ({"state": task.state_patch} if task.state_patch else {})
    try:
        return Completed(values.dumps(members).encode())
    except values.NOT_JSON as error:
        what = "output or state patch" if task.state_patch else "output"
        message = f"the {what} of step '{task.step}' is not JSON: {_text(error)}"
        log.error("%s (run %s)", message, task.run_id)
        # A retry would repeat the step's effects, only to return the same.
        return Failed(message, retryable=False)


def raised(whole: BaseException, task: Task, part: str = "") -> Outcome:
    """`part` says what of the step raised it, for the log."""
    error, frames = whole, list(traceback.walk_tb(whole.__traceback__))
    while isinstance(error, BaseExceptionGroup):  # A TaskGroup wraps even a single error.
        error = error.exceptions[0]
        frames += traceback.walk_tb(error.__traceback__)
    if isinstance(error, Defer):
        return Deferred()
    if isinstance(error, CallFailed):
        return Failed(_text(error), retryable=False, call={"name": error.name, "n": error.n})
    if isinstance(error, Fail):
        return Failed(_text(error) or "the step gave up", retryable=False)
    if isinstance(error, Retry):
        delay = min(error.after, _LONGEST_DELAY_SECONDS)
        return Failed(_text(error) or "the step asked for a retry", retry_after=delay)
    log.error("%sstep '%s' of run %s raised", part, task.step, task.run_id, exc_info=whole)
    own = [at for at in frames if not at[0].f_code.co_filename.startswith(_LIBRARIES)]
    frame, line = (own or frames)[-1]
    place = f"{os.path.basename(frame.f_code.co_filename)}:{line}, in {frame.f_code.co_name}"
    return Failed(f"{type(error).__name__}: {_text(error)}".removesuffix(": ") + f" ({place})")


def _text(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:  # Its `__str__` is the app's code too.
        return ""
    return text.encode(errors="replace")[:_MAX_MESSAGE].decode(errors="ignore")
