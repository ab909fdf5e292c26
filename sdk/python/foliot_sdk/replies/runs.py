"""Runs and their steps."""

from typing import Any, NotRequired, TypedDict


class CallRef(TypedDict):
    name: str
    n: int


Failure = TypedDict(
    "Failure",
    {
        "class": str,
        "message": str,
        "step": NotRequired[str | None],
        "status": NotRequired[int],
        "body": NotRequired[str],
        "call": NotRequired[CallRef],
    },
)


class Waiting(TypedDict):
    reason: str
    until: str | None
    since: NotRequired[str]
    on: NotRequired[list[str]]
    signals: NotRequired[list[str]]
    id: NotRequired[str]
    call: NotRequired[CallRef]


class Skipped(TypedDict):
    cause: str
    reason: str


class ItemCounts(TypedDict):
    total: int
    pending: int
    open: int
    failed: int


class CallCounts(TypedDict):
    total: int
    open: int


class Undoing(TypedDict):
    cause: str


class StoredSignal(TypedDict):
    name: str
    at: str
    actor: str | None


class _Work(TypedDict):
    status: str
    attempts: int
    output: Any
    outputOmitted: bool
    error: Failure | None
    waiting: Waiting | None
    skipped: Skipped | None
    startedAt: str | None
    endedAt: str | None
    childRunId: str | None
    calls: CallCounts | None
    undone: bool


class Step(_Work):
    kind: str
    items: ItemCounts | None


class Item(_Work):
    index: int
    item: Any


class Parent(TypedDict):
    runId: str
    step: str
    index: int | None


class Run(TypedDict):
    id: str
    appId: str
    workflow: str
    version: int
    status: str
    stuck: bool
    key: str | None
    labels: dict[str, str]
    idempotencyKey: str | None
    params: dict[str, Any]
    state: dict[str, Any]
    stateVersion: int
    createdAt: str
    endedAt: str | None
    scheduledAt: str | None
    traceparent: str | None
    error: Failure | None
    deadline: str | None
    output: Any
    undoing: Undoing | None
    storedSignals: list[StoredSignal]
    actions: list[str]
    parent: Parent | None
    steps: dict[str, Step]


class RunCounts(TypedDict):
    intervals: list[dict[str, Any]]
    cutAt: str | None
