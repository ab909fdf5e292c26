"""Starts the child runs whose parameters may take long to check, one at a time."""

import math
import time

from msgspec import structs

from foliot.common.clock import SECOND
from foliot.dispatch.bad_rows import write_tracing_faults
from foliot.dispatch.duty import Duty, seconds_until
from foliot.engine import topics
from foliot.engine.core import Engine
from foliot.engine.params_checks import Unchecked
from foliot.engine.rules import attempts, steps
from foliot.engine.run.run import Run
from foliot.engine.tasks.turns import Turn, Turns
from foliot.engine.tasks.visits import visit, visit_unless_locked
from foliot.fairness.owners import Group, Owner
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.db.writer import ALONE
from foliot.store.flow import due_work
from foliot.store.runs.records import StepRecord, TaskRef

_LEFT_ALONE_FOR = 10 * SECOND
"""The step is put off by this much, so that other processes do not check it too."""

_FORGOTTEN_IN_SECONDS = 10


class ParamsChecks(Duty):
    topics = (topics.CHECKS,)

    def __init__(self, store: Store, engine: Engine) -> None:
        super().__init__(store)
        self._engine = engine
        self._turns = Turns(due_work.CHECKS, engine.owners)
        self._spent_ms: dict[Group, int] = {}
        """Time spent on checks lately. The least goes first, so quick checks pass slow ones."""

    def tick(self) -> float:
        found = write_tracing_faults(self.store, self._take_next)
        if not isinstance(found, tuple):
            return found
        turn, check = found
        task, began = TaskRef(*turn.row), time.monotonic()
        self._engine.checks.do(check)
        self._charge(turn.owner, time.monotonic() - began)
        self.store.write(lambda tx: self._start_child(tx, task), ALONE)
        return 0

    def _charge(self, owner: Owner, seconds: float) -> None:
        fading = math.exp(-seconds / _FORGOTTEN_IN_SECONDS)
        faded = ((group, round(ms * fading)) for group, ms in self._spent_ms.items())
        self._spent_ms = {group: ms for group, ms in faded if ms}
        for group in owner.groups:
            self._spent_ms[group] = self._spent_ms.get(group, 0) + math.ceil(seconds * SECOND)

    def _take_next(self, tx: Transaction) -> tuple[Turn, Unchecked] | float:
        """A check to do, or else the seconds until there may be one."""
        heads = due_work.CHECKS.heads(tx)
        needed: list[Unchecked] = []

        def take(run: Run, step: StepRecord) -> None:
            if not attempts.is_due(run, step, "check"):
                return
            if check := run.kind(step).when_due(self._engine, tx, run, step):
                needed.append(check)
                assert step.task is not None
                steps.wait(run, step, structs.replace(step.task, due_at=run.now + _LEFT_ALONE_FOR))

        for turn in self._turns.order(tx, heads, 4, held=lambda of: self._spent_ms.get(of, 0)):
            if visit_unless_locked(self._engine, tx, TaskRef(*turn.row), take):
                self._turns.note_served(turn)
                return (turn, needed[0]) if needed else 0
        return seconds_until(min(heads.values(), default=None), tx.now)

    def _start_child(self, tx: Transaction, task: TaskRef) -> None:
        def start(run: Run, step: StepRecord) -> None:
            if step.task and step.task.phase == "check":
                run.kind(step).when_due(self._engine, tx, run, step)

        visit(self._engine, tx, task, start, wait=True)
