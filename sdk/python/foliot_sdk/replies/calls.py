"""The calls of a step."""

from typing import Any, TypedDict

from foliot_sdk.replies.runs import CallRef, Failure, Skipped, Waiting


class Call(CallRef):
    id: str
    number: int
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
