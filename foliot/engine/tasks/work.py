"""Operations that move tasks: leasing, answering, and timers."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal

from foliot.common.clock import format_optional_time
from foliot.engine.core import Engine
from foliot.engine.kinds import child, signal
from foliot.engine.kinds import wait as waits
from foliot.engine.repairs import descendants
from foliot.engine.run import attempts, flow
from foliot.engine.run.attempts import Completed, Failed, Result
from foliot.engine.run.rows import release_permits
from foliot.engine.run.run import Run
from foliot.engine.run.steps import run_of_task
from foliot.errors import Conflict, NotFound, RequestError
from foliot.store.db.transaction import Transaction
from foliot.store.runs import runs, steps, tasks
from foliot.store.runs.records import HeldPush, RunRecord, StepRecord, TaskRef


class TaskFault(Exception):
    """Working on this one task raised. Its cause says why."""

    def __init__(self, task: TaskRef) -> None:
        super().__init__(f"step '{task.name}' of run row {task.run_id}")
        self.task = task


def visit(
    engine: Engine,
    tx: Transaction,
    task: TaskRef,
    act: Callable[[Run, StepRecord], object],
    *,
    wait: bool,
) -> bool:
    """The task was found before its run was locked, so `act` must check it again."""
    record = runs.lock(tx, task.run_id, wait=wait)
    if record is None:
        return False
    if task.name == tasks.WHOLE_RUN:
        descendants.take_up_reminder(tx, engine.catalog, record)
        return True
    with engine.editing(tx, record) as run:
        if task.name in run.workflow.steps:
            act(run, run.step(task.name, task.item))
    return True


def visit_unless_locked(
    engine: Engine, tx: Transaction, task: TaskRef, act: Callable[[Run, StepRecord], object]
) -> bool:
    """False if another process has the task's run. Whatever goes wrong is a `TaskFault`."""
    try:
        was_visited = visit(engine, tx, task, act, wait=False)
        if tx.is_tracing_fault:
            tx.flush()
    except Exception as error:
        if tx.is_passing(error):
            raise
        raise TaskFault(task) from error
    return was_visited


def offer_push(
    engine: Engine, tx: Transaction, task: TaskRef
) -> Literal["moved", "refused", "locked"]:
    """Lease a push whose turn has come. `refused` is for want of room, and leaves it in line."""
    refused = []

    def offer(run: Run, step: StepRecord) -> None:
        engine.lease(tx, run, step, in_turn=True)
        refused.append(attempts.is_due(run, step, "push"))

    if not visit_unless_locked(engine, tx, task, offer):
        return "locked"
    return "refused" if any(refused) else "moved"


def end_push(engine: Engine, tx: Transaction, task: TaskRef, token: str, result: Result) -> None:
    """Records nothing if the attempt was answered, rescued or repaired meanwhile."""
    recorded: list[bool] = []

    def record(run: Run, step: StepRecord) -> None:
        recorded.append(_record_push(token, result, run, step))

    visit(engine, tx, task, record, wait=True)
    if not any(recorded) and result != "deferred":
        release_permits(tx, token)


def interrupt_pushes(engine: Engine, tx: Transaction, pushes: Iterable[HeldPush]) -> int:
    """Queue them again, using up no attempt."""
    return sum(
        visit_unless_locked(engine, tx, push.ref, partial(_record_push, push.token, "interrupted"))
        for push in pushes
    )


def _record_push(token: str, result: Result, run: Run, step: StepRecord) -> bool:
    if step.task is None or step.task.queue != "pushing" or step.task.token != token:
        return False
    attempts.record(run, step, result)
    return True


def fire_timer(engine: Engine, tx: Transaction, task: TaskRef) -> bool:
    def fire(run: Run, step: StepRecord) -> None:
        if attempts.is_due(run, step, "claimed"):
            attempts.expire(run, step)
        elif attempts.is_due(run, step, "sleep", "signal"):
            waits.time_is_up(run, step)
        elif attempts.is_due(run, step, "child"):
            child.tend(engine, tx, run, step)
        elif attempts.is_due(run, step, "relay"):
            signal.relay(engine, tx, run, step)
        elif attempts.is_due(run, step, "decide"):
            flow.take_up(run, step)

    return visit_unless_locked(engine, tx, task, fire)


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
