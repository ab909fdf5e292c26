"""Acting on a step whose time has come."""

from foliot.engine.core import Engine
from foliot.engine.rules import attempts, flow
from foliot.engine.run.run import Run
from foliot.engine.tasks.visits import visit_unless_locked
from foliot.store.db.transaction import Transaction
from foliot.store.runs.records import StepRecord, TaskRef


def fire_timer(engine: Engine, tx: Transaction, task: TaskRef) -> bool:
    """False if another process has the task's run."""

    def fire(run: Run, step: StepRecord) -> None:
        if attempts.is_due(run, step, "claimed"):
            attempts.expire(run, step)
        elif attempts.is_due(run, step, "waiting"):
            run.kind(step).when_due(engine, tx, run, step)
        elif attempts.is_due(run, step, "decide"):
            flow.take_up(run, step)

    return visit_unless_locked(engine, tx, task, fire)
