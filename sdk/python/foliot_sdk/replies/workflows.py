"""Workflows and their versions."""

from typing import Any, TypedDict


class _WorkflowVersion(TypedDict):
    id: str
    version: int
    triggerPath: str | None


class Registration(_WorkflowVersion):
    warnings: list[str]


class DeployedWorkflow(Registration):
    change: str


class Deployed(TypedDict):
    items: list[DeployedWorkflow]


class WorkflowSummary(_WorkflowVersion):
    description: str | None
    secrets: list[dict[str, str]]
    pausedSteps: list[str]
    nextRunAt: str | None


class Workflow(WorkflowSummary):
    latestVersion: int
    createdAt: str
    createdBy: str
    definition: dict[str, Any]
    stepKinds: dict[str, str]
    source: str
    pauseChanges: list[dict[str, Any]]


class LimitInUse(TypedDict):
    kind: str
    name: str | None
    steps: list[str]
    keyPaths: list[str]
    key: str | None
    concurrency: int | None
    perSecond: float | None
    running: int
    waiting: int
    heldUntil: str | None
    next: list[dict[str, Any]]
