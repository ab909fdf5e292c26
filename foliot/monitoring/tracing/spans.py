"""The spans that one change of a run has ended.

A span may begin in one process and end days later in another, so it is made whole at its end, from
what is stored. It holds names, ids and classes of error, and nothing that a payload could be in.
"""

from collections.abc import Iterator
from typing import NamedTuple

from foliot.common import jsontext, traces
from foliot.common.clock import milliseconds
from foliot.common.jsontext import Json
from foliot.engine.run.run import Run, StepKey
from foliot.engine.run.saving import StoredRun
from foliot.store.runs.records import WHOLE_STEP

Attributes = dict[str, str | int | None]

_ENDS_OF_A_RUN = ("run_completed", "run_failed", "run_cancelled")
_ENDS_OF_AN_ATTEMPT = {
    "step_completed": "completed",
    "step_failed": "failed",
    "attempt_failed": "failed",
    "attempt_interrupted": "interrupted",
}


class Span(NamedTuple):
    name: str
    id: str
    parent_id: str | None
    start: int
    end: int
    attributes: Attributes


def ended(stored: StoredRun, context: traces.Context) -> Iterator[Span]:
    run = stored.run
    yield from _attempts(stored)
    if run.record.status != "running" and any(e.type in _ENDS_OF_A_RUN for e in run.events):
        yield _run(run, context)


def _run(run: Run, context: traces.Context) -> Span:
    record, own_id = run.record, traces.span_id(run.record.uuid)
    # A run that began a trace names its own span.
    parent_id = None if context.span_id == own_id else context.span_id
    failure = record.failure if record.status == "failed" else None
    attributes = _about(run) | {
        "foliot.outcome": record.status,
        "error.type": failure.error_class if failure else None,
    }
    return Span(f"run {record.workflow}", own_id, parent_id, record.created_at, run.now, attributes)


def _attempts(stored: StoredRun) -> Iterator[Span]:
    run = stored.run
    ends = {
        key: (kind, detail) for key, kind, detail in _events(run) if kind in _ENDS_OF_AN_ATTEMPT
    }
    for key, (before, task_id, _) in stored.loaded_tasks.items():
        step = run.changed_steps.get(key)
        if step is None or before.token is None or before.deadline is None:
            continue
        if step.task and step.task.token == before.token:
            continue
        kind, detail = ends.get(key, ("", {}))
        attributes = _about(run, key) | {
            "foliot.task.id": task_id,
            "foliot.attempt": detail.get("attempt"),
            "foliot.outcome": _ENDS_OF_AN_ATTEMPT.get(kind, "abandoned"),
            "error.type": detail.get("error", {}).get("class"),
        }
        start = before.deadline - milliseconds(run.spec(step).timeout_seconds)
        ids = traces.span_id(before.token), traces.span_id(run.record.uuid)
        yield Span(f"attempt {step.name}", *ids, start, run.now, attributes)


def _events(run: Run) -> Iterator[tuple[StepKey, str, dict[str, Json]]]:
    """Those about a step or an item."""
    for event in run.events:
        if event.step:
            detail = jsontext.load(event.detail or "{}")
            yield (event.step, detail.get("index", WHOLE_STEP)), event.type, detail


def _about(run: Run, key: StepKey | None = None) -> Attributes:
    name, item = key or (None, WHOLE_STEP)
    return {
        "foliot.app": run.record.app_id,
        "foliot.workflow": run.record.workflow,
        "foliot.run.id": run.record.uuid,
        "foliot.step": name,
        "foliot.index": None if item == WHOLE_STEP else item,
    }
