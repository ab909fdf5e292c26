"""Operations that move tasks: leasing, claiming, answering, and timers."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from foliot.clock import format_optional_time
from foliot.engine import attempts, children, relays, waits
from foliot.engine.attempts import Completed, Failed, Result
from foliot.engine.core import Engine
from foliot.engine.run import Run
from foliot.engine.source import release_permits
from foliot.engine.steps import run_of_task
from foliot.errors import Conflict, NotFound, RequestError
from foliot.store import gates, places, queues, runs, steps
from foliot.store.records import HeldPush, RunRecord, StepRecord, TaskRef
from foliot.store.transaction import Transaction

_MAX_CLAIM_CHARACTERS = 8 * 1024 * 1024


class TaskFault(Exception):
    """Working on this one task raised. Its cause says why."""

    def __init__(self, task: TaskRef) -> None:
        super().__init__(f"step '{task.name}' of run row {task.run_id}")
        self.task = task


@dataclass(frozen=True)
class Claimed:
    tasks: list[str]
    """As JSON text."""
    wait_ms: int | None
    """Until the next matching task is due, if there is one."""


def _visit(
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
    with engine.editing(tx, record) as run:
        if task.name in run.workflow.steps:
            act(run, run.step(task.name, task.item))
    return True


def sweep(
    engine: Engine,
    tx: Transaction,
    tasks: Iterable[TaskRef],
    act: Callable[[Run, StepRecord], object],
) -> int:
    """Act on each task whose run no other process has locked, and count those."""
    visited = 0
    for task in tasks:
        try:
            visited += _visit(engine, tx, task, act, wait=False)
            if tx.is_tracing_fault:
                tx.flush()
        except Exception as error:
            if tx.is_passing(error):
                raise
            raise TaskFault(task) from error
    return visited


def lease_pushes(engine: Engine, tx: Transaction, lane: str, limit: int) -> int:
    """Returns how many it leased."""
    outcomes: list[bool] = []

    def offer(run: Run, step: StepRecord) -> None:
        outcomes.append(engine.lease(tx, run, step))

    due = queues.due_pushes(tx, lane, limit)
    # A limit may let only the first one start.
    likely = [task.run_id for task in due] if lane == gates.app_of(lane) else []
    with engine.reading_ahead(tx, likely, wait=False):
        sweep(engine, tx, takewhile(lambda _: not outcomes or outcomes[-1], due), offer)
    return sum(outcomes)


def end_push(engine: Engine, tx: Transaction, task: TaskRef, token: str, result: Result) -> None:
    """Records nothing if the attempt was answered, rescued or repaired meanwhile."""
    recorded: list[bool] = []

    def record(run: Run, step: StepRecord) -> None:
        recorded.append(_record_push(token, result, run, step))

    _visit(engine, tx, task, record, wait=True)
    if not any(recorded) and result != "deferred":
        release_permits(tx, token)


def interrupt_pushes(engine: Engine, tx: Transaction, pushes: Iterable[HeldPush]) -> int:
    """Queue them again, using up no attempt."""
    return sum(
        sweep(engine, tx, [push.ref], partial(_record_push, push.token, "interrupted"))
        for push in pushes
    )


def _record_push(token: str, result: Result, run: Run, step: StepRecord) -> bool:
    if step.task is None or step.task.queue != "pushing" or step.task.token != token:
        return False
    attempts.record(run, step, result)
    return True


def fire_timers(engine: Engine, tx: Transaction, limit: int) -> int:
    def fire(run: Run, step: StepRecord) -> None:
        if attempts.is_due(run, step, "claimed"):
            attempts.expire(run, step)
        elif attempts.is_due(run, step, "sleep", "signal"):
            waits.time_is_up(run, step)
        elif attempts.is_due(run, step, "child"):
            children.tend(engine, tx, run, step)
        elif attempts.is_due(run, step, "relay"):
            relays.relay(engine, tx, run, step)

    return sweep(engine, tx, queues.due_timers(tx, limit), fire)


def settle_queues(engine: Engine, tx: Transaction, limit: int) -> int:
    return sum(engine.settle(tx, queue) for queue in places.due_queues(tx, limit))


def claim(
    engine: Engine,
    tx: Transaction,
    app_id: str,
    workflow: str | None,
    step_names: Collection[str] | None,
    limit: int,
) -> Claimed:
    heads = {
        (of, name): due_at
        for (of, name), due_at in queues.pull_heads(tx, app_id).items()
        if workflow in (None, of) and (step_names is None or name in step_names)
    }
    tasks: list[str] = []

    def take(run: Run, step: StepRecord) -> None:
        has_room = len(tasks) < limit and sum(map(len, tasks)) < _MAX_CLAIM_CHARACTERS
        if has_room and attempts.may_start(run, step, "pull"):
            attempts.start(run, step, attempts.new_token(), None)
            tasks.append(engine.task_text(tx, run, step))

    due = [key for key, due_at in heads.items() if due_at <= tx.now]
    # More are looked at than are wanted, because other processes may be claiming the oldest.
    candidates = queues.due_pulls(tx, app_id, due, limit + 16)
    sweep(engine, tx, (task for task in candidates if len(tasks) < limit), take)
    return Claimed(tasks, max(0, min(heads.values()) - tx.now) if heads else None)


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
    if task := queues.find(tx, record.id, task_id):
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
