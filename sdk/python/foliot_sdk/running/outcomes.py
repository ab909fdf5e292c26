"""What came of calling a step's function."""

import json
import logging
import os
import sysconfig
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from foliot_sdk.task import Defer, Fail, Retry, Task

StepFunction = Callable[[Task], Any]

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
    """A JSON object with `output`, and `state` if it was patched."""


@dataclass(frozen=True)
class Failed:
    message: str
    retryable: bool = True
    retry_after: float = 0


class Deferred:
    pass


Outcome = Completed | Failed | Deferred


def returned(output: Any, task: Task) -> Outcome:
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


def raised(whole: BaseException, task: Task) -> Outcome:
    error, frames = whole, list(traceback.walk_tb(whole.__traceback__))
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
    log.error("step '%s' of run %s raised", task.step, task.run_id, exc_info=whole)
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
