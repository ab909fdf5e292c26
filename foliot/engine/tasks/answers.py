"""What a worker says through the task routes: its result, or that it is still at work."""

from collections.abc import Sequence

from foliot.common import jsonparts
from foliot.common.clock import format_optional_time
from foliot.engine.calls import children, recording
from foliot.engine.calls.entries import Entry
from foliot.engine.calls.function import Function, Mistake
from foliot.engine.calls.views import for_task
from foliot.engine.core import Engine
from foliot.engine.rules import attempts
from foliot.engine.rules.attempts import Answer, Failed
from foliot.engine.rules.steps import run_of_task
from foliot.engine.run.rows import release_permits
from foliot.engine.run.run import Run
from foliot.errors import Conflict, NotFound, RequestError
from foliot.store.db.transaction import Transaction
from foliot.store.runs import steps, tasks
from foliot.store.runs.records import RunRecord, StepRecord, TaskRef


def answer(
    engine: Engine,
    tx: Transaction,
    app_id: str,
    task_id: str,
    token: str,
    result: Answer,
) -> RequestError | None:
    """Returns the refusal of a stale answer rather than raising it: its permits must be freed."""
    this_answer = f"{type(result).__name__.lower()}:{token}"
    try:
        record, task = _locate(engine, tx, app_id, task_id)
        with engine.editing(tx, record) as run:
            step = run.step(task.name, task.item)
            if step.answer != this_answer:
                _require_current(run, step, token)
                step.answer = this_answer
                attempts.record(run, step, result)
    except (Conflict, NotFound) as refusal:
        release_permits(tx, token)
        return refusal
    return None


def record_calls(
    engine: Engine, tx: Transaction, app_id: str, task_id: str, token: str, entries: Sequence[Entry]
) -> bytes | RequestError:
    """Record calls and keep the attempt. Returns the reply, or why the step has just failed."""
    record, task = _locate(engine, tx, app_id, task_id)
    with engine.editing(tx, record) as run:
        step = run.step(task.name, task.item)
        _require_current(run, step, token)
        function = Function(run, step)
        counts = function.counts
        try:
            listed, still_open, has_changed, has_run = recording.record(function, entries)
            if not run.is_stopping(step):
                children.start_due(engine, tx, function, still_open)
        except Mistake as mistake:
            attempts.record(run, step, Failed(mistake.failure, retryable=False))
            return _stale(f"the step has failed, since {mistake.failure.message.rstrip('.')}")
        attempts.heartbeat(run, step)
        may_go_on = not (run.is_stopping(step) or run.source.is_paused(step.name))
        if has_changed:
            counts.shown_before = counts.shown
        if has_run and may_go_on:
            counts.is_held_back = not attempts.may_start_another_run(run, step)
        counts.shown = counts.ended
        ended = {
            call.key: (call, data) for call, data in function.rows.ended_after(counts.shown_before)
        }
        others = [call for call in listed if call.key not in ended]
        calls = [
            *ended.values(),
            *((call, None if call.is_open else function.rows.data(call)) for call in others),
        ]
        shown = [for_task(*pair) for pair in calls]
        return jsonparts.encode({"calls": shown, "proceed": may_go_on and not counts.is_held_back})


def heartbeat(engine: Engine, tx: Transaction, app_id: str, task_id: str, token: str) -> str | None:
    """Returns when the attempt will expire if nothing more is heard."""
    record, task = _locate(engine, tx, app_id, task_id)
    with engine.editing(tx, record) as run:
        step = run.step(task.name, task.item)
        _require_current(run, step, token)
        attempts.heartbeat(run, step)
        return format_optional_time(step.task.due_at if step.task else None)


def _locate(
    engine: Engine, tx: Transaction, app_id: str, task_id: str
) -> tuple[RunRecord, TaskRef]:
    try:
        record = engine.lock(tx, app_id, run_of_task(task_id))
    except NotFound:
        raise NotFound("This app has no task with that id.", code="task_not_found") from None
    if task := tasks.find(tx, record.id, task_id):
        return record, task
    if ended := steps.with_task_id(tx, record.id, task_id):
        return record, TaskRef(record.id, ended[1], ended[0])
    raise _stale("its step was rewound or removed")


def _require_current(run: Run, step: StepRecord, token: str) -> None:
    if not attempts.is_current(run, step, token):
        raise _stale(
            "it expired, or the run was repaired" if step.task else f"the step is {step.status}"
        )


def _stale(why: str) -> Conflict:
    return Conflict(
        f"This attempt is no longer the current one: {why}. Stop working on it.",
        code="stale_attempt",
    )
