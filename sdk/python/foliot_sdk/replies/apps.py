"""Apps and their credentials."""

from typing import Any, TypedDict


class App(TypedDict):
    id: str
    name: str
    workspaceId: str
    handlerBaseUrl: str | None
    description: str | None


class AppDetails(App):
    rolloverEndsAt: str | None
    apiKeyBy: str | None


class NamedActor(TypedDict):
    actor: str
    name: str | None
    isCurrent: bool


class CreatedApp(App):
    apiKey: str


class Key(TypedDict):
    id: str
    name: str
    scope: str
    createdBy: str
    createdAt: str
    expiresAt: str | None
    lastUsedAt: str | None


class CreatedKey(Key):
    apiKey: str


class AuditEntry(TypedDict):
    action: str
    subject: str | None
    actor: str
    actorName: str
    actorKind: str
    reason: str | None
    at: str
    key: Key | None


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
    signalWaits: dict[str, Any]
    handlerProblem: str | None
    skippingSchedules: list[dict[str, Any]]
    moreSkippingSchedules: bool
