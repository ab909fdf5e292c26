"""Deliveries, and the secrets that prove them."""

from typing import Any, TypedDict


class TriggerSecret(TypedDict):
    name: str
    updatedAt: str
    updatedBy: str
    rolloverEndsAt: str | None
    usedBy: list[str]


class Replay(TypedDict):
    id: str
    at: str
    outcome: str
    runId: str | None


class FollowUp(TypedDict):
    runs: int
    skipped: int
    bulkJobId: str | None


class DeliverySummary(TypedDict):
    id: str
    appId: str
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
    eventId: str | None
    followUp: FollowUp | None
    replays: list[Replay]


class Delivery(DeliverySummary):
    eventTookEffect: bool
    results: list[dict[str, Any]]
    headers: dict[str, Any] | None
    claims: dict[str, Any] | None
    body: str | None
    bodyEncoding: str | None
