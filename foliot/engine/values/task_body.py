"""A task as the app receives it."""

from msgspec import Struct

from foliot.common import jsonparts
from foliot.common.clock import format_time
from foliot.common.jsonparts import Part
from foliot.common.jsontext import Json
from foliot.engine import links
from foliot.engine.calls import views as call_views
from foliot.engine.rules import for_each
from foliot.engine.run.run import Run
from foliot.engine.values import scope, sizes
from foliot.store.runs.records import WHOLE_STEP, StepRecord, TaskRef
from foliot.workflows.model.workflow import Step


class Started(Struct, frozen=True):
    """An attempt, on its way to a handler or a worker."""

    ref: TaskRef
    token: str
    size: int
    """About the most that its JSON can be."""
    body: bytes | None
    """None for a large one, which `Engine.task_body` reads outside the writer."""
    traceparent: str | None = None


def started(run: Run, step: StepRecord, version: int, size: int) -> Started:
    assert step.task is not None and step.task.token is not None
    links.give_to(run, step)
    body = None if sizes.is_large(size) else task_body(run, step, version)
    ref = TaskRef(run.record.id, step.item, step.name)
    return Started(ref, step.task.token, size, body, _traceparent(run, step))


def _traceparent(run: Run, step: StepRecord) -> str | None:
    assert step.task is not None and step.task.token is not None
    of_run = run.record.traceparent
    return of_run and run.source.tracing.of_attempt(of_run, step.task.token)


def task_body(run: Run, step: StepRecord, version: int) -> bytes:
    """Stored JSON is spliced in as it is: parsing and writing it again would cost the most."""
    assert step.task is not None and step.task.deadline is not None
    record, spec = run.record, run.spec(step)
    facts: dict[str, Json] = {
        "taskId": step.task_id,
        "attempt": step.attempts,
        "attemptToken": step.task.token,
        "deadline": format_time(step.task.deadline),
        "appId": record.app_id,
        "workflow": record.workflow,
        "version": version,
        "runId": record.uuid,
        "step": step.name,
    }
    if spec.heartbeat_seconds:
        facts["heartbeatSeconds"] = spec.heartbeat_seconds
    if spec.signals:
        facts["signals"] = spec.signals
    if spec.link_waits:
        facts["links"] = links.in_task(run, step)
    if record.scheduled_at:
        facts["scheduledAt"] = format_time(record.scheduled_at)
    if record.traceparent:
        facts["traceparent"] = _traceparent(run, step)
    facts["params"] = _value(run, step, spec, "params")
    facts["state"] = _value(run, step, spec, "state")
    facts["inputs"] = {name: _value(run, step, spec, "steps", name) for name in spec.depends_on}
    if step.item != WHOLE_STEP:
        facts["item"] = jsonparts.part_of(run.input(step.name, step.item))
        facts["index"] = step.item
    if step.call_counts:
        facts["calls"] = call_views.in_task(run, step)
    if spec.undoes:
        facts["undoes"] = _undone(run, run.undone_by(step))
    return jsonparts.encode(facts)


def _undone(run: Run, target: StepRecord) -> Json:
    return {
        "step": target.name,
        "status": target.status,
        "taskId": target.task_id,
        "calls": call_views.in_task(run, target, with_abandoned=True),
    }


def _value(run: Run, step: StepRecord, spec: Step, *source: str) -> Part:
    """Encoded at once: one emoji makes a whole string take four bytes for each character."""
    state_version = step.task and step.task.state_version
    if spec.undoes and source[0] == "steps":
        text = run.output(run.undone_by(step))
    elif spec.for_each and scope.source_of(spec.for_each)[:2] == source:
        text = for_each.remainder(run, step.name, spec.for_each, state_version)
    elif source[0] == "steps":
        text = run.output(run.step(source[1]))
    else:
        text = run.source.params() if source[0] == "params" else run.source.state(state_version)
    return Part(text.encode())
