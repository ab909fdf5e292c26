"""What a workflow made of a delivery."""

from typing import Literal, NamedTuple

from msgspec import Struct

from foliot.common.jsontext import Json

Outcome = Literal["accepted", "applied", "ignored", "deduplicated", "rejected", "forbidden"]


class Reach(NamedTuple):
    """Of a follow-up, as the log keeps it."""

    follow_up_id: str | None
    runs: int = 0
    skipped: int = 0
    bulk_job: str | None = None


class Verdict(Struct):
    """The sender's reply, and the reason for those who operate the workflow."""

    outcome: Outcome
    status: int
    reply: dict[str, Json]
    reason: str | None = None
    run_uuid: str | None = None
    reach: Reach | None = None


def rejection(status: int, code: str, reason: str, /, **more: Json) -> Verdict:
    return Verdict("rejected", status, {"error": code, **more}, reason)


def explained_rejection(code: str, reason: str) -> Verdict:
    """A 400 whose reason the sender is told."""
    return rejection(400, code, reason, message=reason, status="rejected")


def ignored(reason: str, reach: Reach | None = None) -> Verdict:
    return Verdict("ignored", 200, {"status": "ignored"}, reason, reach=reach)


def duplicate(reason: str, run_uuid: str | None = None) -> Verdict:
    return Verdict("deduplicated", 200, {"status": "deduplicated"}, reason, run_uuid)
