"""Schedules."""

from typing import Any, TypedDict


class Skipping(TypedDict):
    ticks: int
    at: str
    cause: str
    message: str


class Schedule(TypedDict):
    id: str
    workflow: str
    cron: str
    timezone: str
    params: dict[str, Any]
    overlap: str
    paused: bool
    nextRunAt: str | None
    lastRunId: str | None
    skippedTicks: int
    skipping: Skipping | None
