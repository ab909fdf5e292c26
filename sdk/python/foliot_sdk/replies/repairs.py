"""Repairs, one at a time or in bulk."""

from typing import Any, TypedDict

from foliot_sdk.replies.runs import Run


class BrieflyPlanned(TypedDict):
    step: str
    action: str
    items: int | None


class Planned(BrieflyPlanned):
    why: str


class RepairWarning(TypedDict):
    code: str
    message: str
    step: str | None


class Repaired(TypedDict):
    run: Run
    willRun: list[str]
    plan: list[Planned]
    warnings: list[RepairWarning]


class PauseState(TypedDict):
    workflow: str
    step: str
    paused: bool


class BulkJobSummary(TypedDict):
    id: str
    appId: str
    action: str
    status: str
    total: int
    done: int
    succeeded: int
    failed: int
    reason: str | None
    actor: str
    dryRun: bool
    fromJob: str | None
    batch: str | None
    perSecond: float | None
    cancelled: dict[str, Any] | None
    createdAt: str
    endedAt: str | None


class BulkJob(BulkJobSummary):
    args: dict[str, Any]
    filter: dict[str, Any] | None


class BulkResult(TypedDict):
    runId: str
    key: str | None
    status: str
    willRun: list[str]
    plan: list[BrieflyPlanned]
    warnings: list[RepairWarning]
    error: str | None
    message: str | None
    at: str | None
