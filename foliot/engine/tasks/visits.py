"""Locking the run of a task that was found in the task table, in order to act on that task."""

from collections.abc import Callable

from foliot.engine.core import Engine
from foliot.engine.repairs import descendants
from foliot.engine.rules import ending
from foliot.engine.run.run import Run
from foliot.store.db.transaction import Transaction
from foliot.store.runs import reminders, runs
from foliot.store.runs.records import RunRecord, StepRecord, TaskRef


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
    if reminders.is_reminder(task.name):
        if reminders.take(tx, record.id, task.name):
            _act_on_reminder(engine, tx, record, task.name)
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


def _act_on_reminder(engine: Engine, tx: Transaction, record: RunRecord, name: str) -> None:
    if name in (reminders.CANCEL, reminders.CANCEL_WITHOUT_UNDO):
        descendants.cancel_if_unwanted(tx, engine.catalog, record, undoes=name == reminders.CANCEL)
    elif record.status == "running":
        # Saving a run moves it on, which is all that one that waits for its children needs.
        with engine.editing(tx, record) as run:
            if name == reminders.DEADLINE:
                ending.stop(run, "timeout")
