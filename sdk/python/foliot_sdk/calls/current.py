"""Which call's function is running."""

from contextvars import ContextVar
from dataclasses import dataclass

from foliot_sdk.errors import FoliotError


@dataclass(frozen=True)
class Call:
    id: str
    """The idempotency key of whatever the call does: the same in every attempt."""
    name: str
    n: int
    attempt: int


running: ContextVar[tuple[object, Call] | None] = ContextVar("foliot_call", default=None)
"""The task, and its call."""


def current_call() -> Call:
    """Inside a function that `task.run` has called."""
    if (found := running.get()) is None:
        raise FoliotError(
            "current_call() works only inside a function that task.run has called. "
            "Elsewhere in a step, the idempotency key is task.id."
        )
    return found[1]


def is_inside_a_call(task: object) -> bool:
    return (found := running.get()) is not None and found[0] is task
