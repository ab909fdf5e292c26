"""What the API answers, as plain dictionaries. A later server may add members."""

from typing import Any, NotRequired, TypedDict

Failure = TypedDict(
    "Failure",
    {
        "class": str,
        "message": str,
        "step": NotRequired[str | None],
        "status": NotRequired[int],
        "body": NotRequired[str],
    },
)


class Waiting(TypedDict):
    reason: str
    until: str | None
    since: NotRequired[str]
    on: NotRequired[list[str]]
    signals: NotRequired[list[str]]


class Skipped(TypedDict):
    cause: str
    reason: str


class ItemCounts(TypedDict):
    total: int
    pending: int
    open: int
    failed: int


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


class Step(_Work):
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
    idempotencyKey: str | None
    params: dict[str, Any]
    state: dict[str, Any]
    stateVersion: int
    createdAt: str
    endedAt: str | None
    error: Failure | None
    actions: list[str]
    parent: Parent | None
    steps: dict[str, Step]


class RunCounts(TypedDict):
    intervals: list[dict[str, Any]]
    cutAt: str | None


class Repaired(TypedDict):
    run: Run
    willRun: list[str]


class CompletionResult(TypedDict):
    taskId: str
    status: str
    error: NotRequired[str]
    message: NotRequired[str]


class PauseState(TypedDict):
    workflow: str
    step: str
    paused: bool


class _WorkflowVersion(TypedDict):
    id: str
    version: int
    triggerPath: str | None


class Registration(_WorkflowVersion):
    warnings: list[str]


class WorkflowSummary(_WorkflowVersion):
    description: str | None
    pausedSteps: list[str]
    nextRunAt: str | None


class Workflow(WorkflowSummary):
    latestVersion: int
    createdAt: str
    createdBy: str
    definition: dict[str, Any]
    source: str


class App(TypedDict):
    id: str
    name: str
    workspaceId: str
    handlerBaseUrl: str | None
    description: str | None


class CreatedApp(App):
    apiKey: str


class AuditEntry(TypedDict):
    action: str
    subject: str | None
    actor: str
    actorName: str
    actorKind: str
    reason: str | None
    at: str


class TriggerSecret(TypedDict):
    name: str
    updatedAt: str
    updatedBy: str
    rolloverEndsAt: str | None
    usedBy: list[str]


class DeliverySummary(TypedDict):
    id: str
    workflow: str
    outcome: str
    reason: str | None
    runId: str | None
    at: str
    replayable: bool
    path: str | None
    version: int | None
    replayOf: str | None
    actor: str | None


class Delivery(DeliverySummary):
    headers: dict[str, Any] | None
    body: str | None
    bodyEncoding: str | None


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
    perSecond: float | None
    cancelled: dict[str, Any] | None
    createdAt: str
    endedAt: str | None


class BulkJob(BulkJobSummary):
    args: dict[str, Any]
    filter: dict[str, Any] | None


class BulkResult(TypedDict):
    runId: str
    status: str
    willRun: list[str]
    error: str | None
    message: str | None
    at: str


class AppHealth(TypedDict):
    running: int
    stuck: int
    backlog: dict[str, Any]
    oldestDueTask: dict[str, Any] | None
    lastPush: dict[str, Any] | None
    pauses: list[dict[str, Any]]
    morePauses: bool
    failures: list[dict[str, Any]]
    moreFailures: bool


class Workspace(TypedDict):
    id: str
    name: str
    memberCount: int
    ownerCount: int
    appCount: int


class Member(TypedDict):
    role: str
    userId: str
    name: str | None
    email: str | None


class Invitation(TypedDict):
    id: str
    email: str
    role: str
    invitedBy: str
    createdAt: str
    expiresAt: str


class Me(TypedDict):
    id: str
    name: str | None
    email: str | None
    workspaces: list[dict[str, Any]]
