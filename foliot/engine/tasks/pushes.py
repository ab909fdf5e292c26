"""Leasing a push whose turn has come, and recording how a push ended."""

from collections.abc import Iterable
from functools import partial
from typing import Literal

from foliot.engine.core import Engine
from foliot.engine.outlet import Push
from foliot.engine.rules import attempts
from foliot.engine.rules.attempts import Result
from foliot.engine.run.rows import release_permits
from foliot.engine.run.run import Run
from foliot.engine.tasks.visits import visit, visit_unless_locked
from foliot.store.db.transaction import Transaction
from foliot.store.runs.records import HeldPush, StepRecord, TaskRef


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


def end_push(engine: Engine, tx: Transaction, push: Push, result: Result) -> None:
    """Records nothing if the attempt was answered, rescued or repaired meanwhile."""
    token = push.task.token
    recorded: list[bool] = []

    def record(run: Run, step: StepRecord) -> None:
        recorded.append(_record_push(token, result, run, step))

    engine.outlet.hand_on(tx, push)
    try:
        visit(engine, tx, push.task.ref, record, wait=True)
    finally:
        engine.outlet.stop_handing_on()
    if not any(recorded) and result != "deferred":
        release_permits(tx, token)


def interrupt_pushes(engine: Engine, tx: Transaction, pushes: Iterable[HeldPush]) -> int:
    """Queue them again, using up no attempt."""
    return sum(
        visit_unless_locked(engine, tx, push.ref, partial(_record_push, push.token, "interrupted"))
        for push in pushes
    )


def _record_push(token: str, result: Result, run: Run, step: StepRecord) -> bool:
    if step.task is None or step.task.phase != "pushing" or step.task.token != token:
        return False
    attempts.record(run, step, result)
    return True
