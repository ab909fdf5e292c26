"""The spans that one change of a run has ended.

A span may begin in one process and end days later in another, so it is made whole at its end, from
what is stored. It holds names, ids and classes of error, and nothing that a payload could be in.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from foliot.common import jsontext, traces
from foliot.common.clock import milliseconds
from foliot.common.jsontext import Json
from foliot.engine.run.run import Run, StepKey
from foliot.engine.run.saving import StoredRun
from foliot.store.runs.calls import key_of
from foliot.store.runs.records import WHOLE_STEP, RunRecord, StepRecord, TaskRecord

Attributes = dict[str, str | int | None]

_ENDS_OF_A_RUN = ("run_completed", "run_failed", "run_cancelled")
_ENDS_OF_AN_ATTEMPT = {
    "step_completed": "completed",
    "step_failed": "failed",
    "attempt_failed": "failed",
    "attempt_handed_back": "handed_back",
    "attempt_interrupted": "interrupted",
}
_ENDS_OF_A_CALL = {
    "call_completed": "completed",
    "call_failed": "failed",
    "call_attempt_failed": "failed",
    "call_abandoned": "abandoned",
}


class _Event(NamedTuple):
    number: int
    type: str
    detail: dict[str, Json]


class Span(NamedTuple):
    name: str
    id: str
    parent_id: str | None
    start: int
    end: int
    attributes: Attributes


def ended(stored: StoredRun, context: traces.Context) -> Iterator[Span]:
    run, by_step = stored.run, _events(stored.run)
    for key, step in run.changed_steps.items():
        before, task_id, _ = stored.loaded_tasks.get(key, (None, None, 0))
        attempt = _attempt(run, step, before, task_id, by_step[key]) if before else None
        yield from _calls(run, step, attempt, by_step[key])
        if attempt and before and not (step.task and step.task.token == before.token):
            yield attempt
    if run.record.status != "running" and any(e.type in _ENDS_OF_A_RUN for e in run.events):
        yield _run(run, context)


def _id_of_run(record: RunRecord) -> str:
    """Each time that a repair reopens it, it has another span."""
    return traces.span_id(f"{record.uuid}{record.reopened_at or ''}")


def _run(run: Run, context: traces.Context) -> Span:
    record, first_id = run.record, traces.span_id(run.record.uuid)
    # A run that began a trace names its own span.
    above = None if context.span_id == first_id else context.span_id
    failure = record.failure if record.status == "failed" else None
    attributes = _about(run) | {
        "foliot.outcome": record.status,
        "error.type": failure.error_class if failure else None,
    }
    ids = _id_of_run(record), first_id if record.reopened_at else above
    start = record.reopened_at or record.created_at
    return Span(f"run {record.workflow}", *ids, start, run.now, attributes)


def _attempt(
    run: Run, step: StepRecord, task: TaskRecord, task_id: str | None, events: list[_Event]
) -> Span | None:
    """The one that was in flight before the change, as it would be if it ended now."""
    if task.token is None or task.deadline is None:
        return None
    end = next((event for event in events if event.type in _ENDS_OF_AN_ATTEMPT), None)
    attributes = _about(run, step) | {"foliot.task.id": task_id}
    attributes |= _result(end, _ENDS_OF_AN_ATTEMPT) if end else {"foliot.outcome": "abandoned"}
    start = task.deadline - milliseconds(run.spec(step).timeout_seconds)
    ids = traces.span_id(task.token), _id_of_run(run.record)
    return Span(f"attempt {step.name}", *ids, start, run.now, attributes)


def _calls(
    run: Run, step: StepRecord, attempt: Span | None, events: list[_Event]
) -> Iterator[Span]:
    if not (ends := [event for event in events if event.type in _ENDS_OF_A_CALL]):
        return
    keys = [key_of(**end.detail["call"], kind=end.detail["kind"]) for end in ends]
    # Foliot hears of a `run` only when it is over. It began after what the attempt did last.
    busy_since = attempt and max(attempt.start, _last_end_before(run, step, ends))
    for end, call in zip(ends, run.source.calls(step).get_each(keys), strict=True):
        if call is None:
            continue
        parent_id, start = _id_of_run(run.record), call.started_at
        if attempt and call.kind == "run":
            parent_id, start = attempt.id, busy_since
        attributes = _about(run, step) | _result(end, _ENDS_OF_A_CALL)
        attributes |= {"foliot.call.id": call.id, "foliot.call.kind": call.kind}
        own_id = traces.span_id(f"{run.record.uuid} event {end.number}")
        yield Span(f"call {call.name}", own_id, parent_id, start or run.now, run.now, attributes)


def _last_end_before(run: Run, step: StepRecord, ends: list[_Event]) -> int:
    numbered = sum(end.type in ("call_completed", "call_failed") for end in ends)
    earlier = (step.call_counts.ended if step.call_counts else 0) - numbered
    found = run.source.calls(step).ended_after(earlier - 1) if earlier > 0 else []
    return (found[0][0].ended_at or 0) if found else 0


def _result(end: _Event, outcomes: dict[str, str]) -> Attributes:
    return {
        "foliot.attempt": end.detail.get("attempt"),
        "foliot.outcome": outcomes[end.type],
        "error.type": end.detail.get("error", {}).get("class"),
    }


def _events(run: Run) -> defaultdict[StepKey, list[_Event]]:
    by_step: defaultdict[StepKey, list[_Event]] = defaultdict(list)
    for event in run.events:
        if event.step and (event.type in _ENDS_OF_AN_ATTEMPT or event.type in _ENDS_OF_A_CALL):
            detail = jsontext.load(event.detail or "{}")
            key = event.step, detail.get("index", WHOLE_STEP)
            by_step[key].append(_Event(event.number, event.type, detail))
    return by_step


def _about(run: Run, step: StepRecord | None = None) -> Attributes:
    return {
        "foliot.app": run.record.app_id,
        "foliot.workflow": run.record.workflow,
        "foliot.run.id": run.record.uuid,
        "foliot.step": step.name if step else None,
        "foliot.index": step.item if step and step.item != WHOLE_STEP else None,
    }
