"""The calls of a step."""

from typing import Any, TypedDict

from foliot_sdk.replies.runs import Failure, Skipped, Waiting


class CallRef(TypedDict):
    name: str
    n: int


class Call(CallRef):
    id: str
    kind: str
    status: str
    output: Any
    error: Failure | None
    attempts: int
    waiting: Waiting | None
    childRunId: str | None
    skipped: Skipped | None
    startedAt: str | None
    endedAt: str | None


class RecordedCalls(TypedDict):
    calls: list[dict[str, Any]]
    proceed: bool
