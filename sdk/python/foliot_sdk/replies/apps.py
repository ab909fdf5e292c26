"""Apps and their credentials."""

from typing import Any, TypedDict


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
