"""Deliveries, and the secrets that prove them."""

from typing import Any, TypedDict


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
