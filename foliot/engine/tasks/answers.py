"""What a worker says through the task routes: its result, or that it is still at work."""

from foliot.common.clock import format_optional_time
from foliot.engine.core import Engine
from foliot.engine.run import attempts
from foliot.engine.run.attempts import Completed, Failed
from foliot.engine.run.rows import release_permits
from foliot.engine.run.run import Run
from foliot.engine.run.steps import run_of_task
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
    result: Completed | Failed,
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
