"""What a function asks for with each kind of call, and how an answer spells it."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal, NotRequired, TypedDict

from foliot_sdk import values

Duration = float | timedelta
Signals = str | Iterable[str]

_RETRY_MEMBERS = {
    "max_attempts": "maxAttempts",
    "backoff": "backoff",
    "base_delay_ms": "baseDelayMs",
    "max_delay_ms": "maxDelayMs",
}


class RetryPolicy(TypedDict, total=False):
    """As a step's `retry`, which gives whatever is left out."""

    max_attempts: int
    backoff: Literal["exponential", "fixed"]
    base_delay_ms: int
    max_delay_ms: int


class Received(TypedDict):
    signal: str
    payload: Any


class Child(TypedDict):
    runId: str
    state: dict[str, Any]
    output: NotRequired[Any]


@dataclass(frozen=True)
class Ask:
    kind: str
    name: str
    members: Callable[[], dict[str, Any]]
    """Those of its entry. Not called on a replay. Raises one of `NOT_JSON` for a bad argument."""
    function: Any = None
    args: tuple[Any, ...] = ()
    returns: Any = None


def run(
    name: str, function: Any, args: tuple[Any, ...], retry: RetryPolicy | None, returns: Any
) -> Ask:
    def members() -> dict[str, Any]:
        if not callable(function):
            raise TypeError(
                f"it was given a {type(function).__name__} to run. Pass the function and then "
                "its arguments, without calling it"
            )
        if retry is None:
            return {}
        if not isinstance(retry, Mapping) or not set(retry) <= set(_RETRY_MEMBERS):
            raise TypeError(f"retry is a dictionary with any of {', '.join(_RETRY_MEMBERS)}")
        return {"retry": values.as_json({_RETRY_MEMBERS[key]: v for key, v in retry.items()})}

    return Ask("run", name, members, function, args, returns)


def sleep(name: str, duration: Duration | datetime) -> Ask:
    def members() -> dict[str, Any]:
        if isinstance(duration, datetime):
            return {"sleep": {"until": values.time_text(duration)}}
        return {"sleep": {"seconds": _seconds(duration)}}

    return Ask("sleep", name, members)


def wait(name: str, signals: Signals, timeout: Duration | None) -> Ask:
    def members() -> dict[str, Any]:
        limit = {} if timeout is None else {"timeoutSeconds": _seconds(timeout)}
        return {"wait": {"signals": _names(signals), **limit}}

    return Ask("wait", name, members)


def child(name: str, workflow: str, params: Any) -> Ask:
    def members() -> dict[str, Any]:
        given = {} if params is None else values.as_json(params)
        if not isinstance(workflow, str) or not isinstance(given, dict):
            raise TypeError("it takes a workflow's id, and parameters that are a JSON object")
        return {"workflow": {"id": workflow, "params": given}}

    return Ask("workflow", name, members)


def links(name: str, signals: Signals) -> Ask:
    return Ask("links", name, lambda: {"links": {"signals": _names(signals)}})


def _seconds(duration: Duration) -> float:
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    if not isinstance(seconds, int | float) or not math.isfinite(seconds):
        raise TypeError(f"{duration!r} is not a number of seconds or a timedelta")
    return max(seconds, 0)  # What is left of a time that has passed is nothing.


def _names(signals: Signals) -> list[str]:
    names = [signals] if isinstance(signals, str) else list(signals)
    if not names or not all(isinstance(name, str) for name in names):
        raise TypeError("it takes the name of a signal, or a list of names")
    return list(dict.fromkeys(names))
