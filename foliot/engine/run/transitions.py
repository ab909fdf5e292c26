"""The one table of how runs and steps may change status."""

from collections.abc import Mapping
from typing import Generic, Literal, NamedTuple, TypeVar

from foliot.errors import Conflict
from foliot.store.runs.records import RunStatus, StepStatus

S = TypeVar("S")


class Transition(NamedTuple, Generic[S]):
    sources: tuple[S, ...]
    target: S | None
    """None leaves the status as it is."""


RunAction = Literal[
    "complete", "fail", "cancel", "redrive", "rewind", "skip", "edit_state", "signal", "purge"
]
StepAction = Literal[
    "queue", "start", "retry", "complete", "fail", "pass_over", "skip", "cancel", "reset"
]

ENDED_RUN: tuple[RunStatus, ...] = ("completed", "failed", "cancelled")
OPEN_STEP: tuple[StepStatus, ...] = ("pending", "waiting", "running")
ENDED_STEP: tuple[StepStatus, ...] = ("completed", "failed", "skipped", "cancelled")

RUN: Mapping[RunAction, Transition[RunStatus]] = {
    "complete": Transition(("running",), "completed"),
    "fail": Transition(("running",), "failed"),
    "cancel": Transition(("running",), "cancelled"),
    "redrive": Transition(("running", "failed", "cancelled"), "running"),
    "rewind": Transition(("running", *ENDED_RUN), "running"),
    "skip": Transition(("running", *ENDED_RUN), "running"),
    "edit_state": Transition(("running", *ENDED_RUN), None),
    "signal": Transition(("running", "failed", "cancelled"), None),
    "purge": Transition(ENDED_RUN, None),
}

STEP: Mapping[StepAction, Transition[StepStatus]] = {
    "queue": Transition(("pending",), "waiting"),
    "start": Transition(("waiting",), "running"),
    "retry": Transition(("running",), "waiting"),
    "complete": Transition(("waiting", "running"), "completed"),
    "fail": Transition(OPEN_STEP, "failed"),
    "pass_over": Transition(("pending",), "skipped"),
    "skip": Transition((*OPEN_STEP, "failed", "cancelled"), "skipped"),
    "cancel": Transition(OPEN_STEP, "cancelled"),
    "reset": Transition((*OPEN_STEP, *ENDED_STEP), "pending"),
}

_BY_THE_ENGINE = ("complete", "fail")


def actions_for(status: RunStatus) -> list[RunAction]:
    """What a person may do to a run in this status."""
    return [
        action
        for action, rule in RUN.items()
        if status in rule.sources and action not in _BY_THE_ENGINE
    ]


def after_run_action(status: RunStatus, action: RunAction) -> RunStatus:
    sources, target = RUN[action]
    if status not in sources:
        raise _not_allowed(action, "the run", status, sources)
    return target or status


def after_step_action(status: StepStatus, action: StepAction, name: str) -> StepStatus:
    sources, target = STEP[action]
    if status not in sources:
        raise _not_allowed(action, f"step '{name}'", status, sources)
    return target or status


def _not_allowed(action: str, subject: str, status: str, sources: tuple[str, ...]) -> Conflict:
    *others, last = sources
    allowed = f"{', '.join(others)} or {last}" if others else last
    return Conflict(
        f"Cannot {action} {subject}: it is {status}, and must be {allowed}.", code="not_allowed"
    )
