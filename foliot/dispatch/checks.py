"""Starts the child runs whose parameters may take long to check, one at a time."""

from foliot.clock import SECOND
from foliot.dispatch.bad_rows import write_tracing_faults
from foliot.dispatch.duty import Duty, seconds_until
from foliot.engine import attempts, children, steps, topics, work
from foliot.engine.checks import Unchecked
from foliot.engine.core import Engine
from foliot.engine.run import Run
from foliot.engine.turns import Turns
from foliot.store import queues
from foliot.store.database import Store
from foliot.store.records import StepRecord, TaskRecord, TaskRef
from foliot.store.transaction import Transaction
from foliot.store.writer import ALONE

_LEFT_ALONE_FOR = 10 * SECOND
"""While one process checks, the others pass the step over."""


class ParamsChecks(Duty):
    topics = (topics.CHECKS,)

    def __init__(self, store: Store, engine: Engine) -> None:
        super().__init__(store)
        self._engine = engine
        self._turns = Turns(queues.CHECKS, engine.owners)

    def tick(self) -> float:
        found = write_tracing_faults(self.store, self._take_next)
        if not isinstance(found, tuple):
            return found
        task, check = found
        self._engine.checks.do(check)
        self.store.write(lambda tx: self._start_child(tx, task), ALONE)
        return 0

    def _take_next(self, tx: Transaction) -> tuple[TaskRef, Unchecked] | float:
        """A check to do, or else the seconds until there may be one."""
        heads = queues.CHECKS.heads(tx)
        needed: list[Unchecked] = []

        def take(run: Run, step: StepRecord) -> None:
            if not attempts.is_due(run, step, "check"):
                return
            if check := children.tend(self._engine, tx, run, step):
                needed.append(check)
                steps.wait(run, step, TaskRecord("check", run.now + _LEFT_ALONE_FOR))

        for turn in self._turns.order(tx, heads, 4):
            task = TaskRef(*turn.row)
            if work.visit_unless_locked(self._engine, tx, task, take):
                self._turns.note_served(turn)
                return (task, needed[0]) if needed else 0
        return seconds_until(min(heads.values(), default=None), tx.now)

    def _start_child(self, tx: Transaction, task: TaskRef) -> None:
        def start(run: Run, step: StepRecord) -> None:
            if step.task and step.task.queue == "check":
                children.tend(self._engine, tx, run, step)

        work.visit(self._engine, tx, task, start, wait=True)
