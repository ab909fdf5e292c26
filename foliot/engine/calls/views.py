"""Calls as a task carries them, and as people see them."""

import math
from collections.abc import Iterator

from foliot.common import jsonparts
from foliot.common.clock import format_optional_time
from foliot.common.jsontext import Json
from foliot.engine.rules.steps import describe
from foliot.engine.run.run import Run
from foliot.engine.values.sizes import CALL_BYTES
from foliot.store.runs.calls import CallRecord
from foliot.store.runs.records import StepRecord


def in_task(run: Run, step: StepRecord, *, with_abandoned: bool = False) -> list[Json]:
    """In the order in which they ended, and then the others."""
    calls = run.source.calls(step).all_with_data() if step.call_counts else []
    calls.sort(key=lambda pair: (pair[0].ended_number or math.inf, pair[0].number))
    return [for_task(*pair) for pair in calls if with_abandoned or pair[0].status != "abandoned"]


def for_task(call: CallRecord, data: str | None) -> dict[str, Json]:
    return {
        "id": call.id,
        "name": call.name,
        "n": call.n,
        "kind": call.kind,
        "status": call.status,
        "output": jsonparts.part_of(data) if data and call.status == "completed" else None,
        "error": describe(call.failure) if call.failure else None,
        "attempts": call.attempts,
    }


def for_people(run: Run, step: StepRecord, after: int, limit: int) -> Iterator[tuple[Json, int]]:
    """Each with about how many bytes of JSON it makes. Outputs are read one at a time."""
    rows = run.source.calls(step)
    for call in rows.page(after, limit):
        view = for_task(call, rows.data(call) if call.status == "completed" else None) | {
            "number": call.number,
            "waiting": waiting(call) if call.status == "waiting" else None,
            "childRunId": call.child,
            "skipped": {"cause": "by_hand", "reason": call.skip_reason}
            if call.skip_reason
            else None,
            "startedAt": format_optional_time(call.started_at),
            "endedAt": format_optional_time(call.ended_at),
        }
        yield view, call.data_bytes + CALL_BYTES


_REASONS = {"run": "retry", "wait": "signal", "workflow": "child", "sleep": "sleep"}
"""By kind of call. A step that waits on several shows the one that is listed first here."""


def waiting(call: CallRecord) -> dict[str, Json]:
    return {
        "reason": _REASONS[call.kind],
        "until": None if call.kind == "workflow" else format_optional_time(call.due_at),
        "call": {"name": call.name, "n": call.n},
        **({"signals": list(call.signals), "id": call.wait_id} if call.kind == "wait" else {}),
    }


def waiting_of_step(run: Run, step: StepRecord) -> dict[str, Json] | None:
    calls = [call for call in run.source.calls(step).open() if call.status == "waiting"]
    first = min(calls, key=lambda call: list(_REASONS).index(call.kind), default=None)
    return waiting(first) if first else None
