"""A task as the app receives it."""

from typing import NamedTuple

from foliot.common import jsonparts
from foliot.common.clock import format_time
from foliot.common.jsontext import Json
from foliot.engine import links
from foliot.engine.calls import views as call_views
from foliot.engine.rules import for_each
from foliot.engine.run.run import Run
from foliot.engine.values import scope, sizes
from foliot.store.runs.records import WHOLE_STEP, StepRecord, TaskRef


class Started(NamedTuple):
    """An attempt, on its way to a handler or a worker."""

    ref: TaskRef
    token: str
    size: int
    """About the most that its JSON can be."""
    body: bytes | None
    """None for a large one, which `Engine.task_body` reads outside the writer."""
    traceparent: str | None = None


def started(run: Run, step: StepRecord, version: int) -> Started:
    assert step.task is not None and step.task.token is not None
    links.give_to(run, step)
    size = sizes.of_task(run, step)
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
    facts = jsonparts.encode(
        {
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
        | ({"heartbeatSeconds": spec.heartbeat_seconds} if spec.heartbeat_seconds else {})
        | ({"signals": spec.signals} if spec.signals else {})
        | ({"links": links.in_task(run, step)} if spec.link_waits else {})
        | ({"scheduledAt": format_time(record.scheduled_at)} if record.scheduled_at else {})
        | ({"traceparent": _traceparent(run, step)} if record.traceparent else {})
    )
    pieces = [facts[:-1], b',"params":', _value(run, step, "params")]
    pieces += b',"state":', _value(run, step, "state"), b',"inputs":{'
    for place, name in enumerate(spec.depends_on):
        pieces += f'{"," if place else ""}"{name}":'.encode(), _value(run, step, "steps", name)
    pieces.append(b"}")
    if step.item != WHOLE_STEP:
        pieces.append(f',"item":{run.input(step.name, step.item)},"index":{step.item}'.encode())
    if step.call_counts:
        pieces += b',"calls":', jsonparts.encode(call_views.in_task(run, step))
    if spec.undoes:
        pieces += b',"undoes":', jsonparts.encode(_undone(run, run.undone_by(step)))
    return b"".join([*pieces, b"}"])


def _undone(run: Run, target: StepRecord) -> Json:
    return {
        "step": target.name,
        "status": target.status,
        "taskId": target.task_id,
        "calls": call_views.in_task(run, target, with_abandoned=True),
    }


def _value(run: Run, step: StepRecord, *source: str) -> bytes:
    """Encoded at once: one emoji makes a whole string take four bytes for each character."""
    spec, state_version = run.spec(step), step.task and step.task.state_version
    if spec.undoes and source[0] == "steps":
        return run.output(run.undone_by(step)).encode()
    if spec.for_each and scope.source_of(spec.for_each)[:2] == source:
        return for_each.remainder(run, step.name, spec.for_each, state_version).encode()
    if source[0] == "steps":
        return run.output(run.step(source[1])).encode()
    return (run.params if source[0] == "params" else run.source.state(state_version)).encode()
