"""Handing due tasks of pull steps to a worker."""

from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from foliot.engine import attempts, work
from foliot.engine.core import Engine
from foliot.engine.run import Run
from foliot.engine.tasks import Started
from foliot.engine.turns import Turns
from foliot.store import queues
from foliot.store.queues import Line
from foliot.store.records import StepRecord, TaskRef
from foliot.store.transaction import Transaction

FULL_BYTES = 8 * 1024 * 1024
"""A claim ends with the task that takes it past this."""

_SPARE = 16
"""More are looked at than are wanted, because other processes may be claiming the first."""


class Wanted(NamedTuple):
    """What a worker asks for."""

    app_id: str
    workflow: str | None = None
    steps: Collection[str] | None = None

    def is_in(self, line: Line) -> bool:
        is_of_workflow = self.workflow in (None, line.workflow)
        return is_of_workflow and (self.steps is None or line.step in self.steps)


class Claimed(NamedTuple):
    tasks: list[Started]
    next_start: int | None
    """Of the tasks that it looked at, if there were any."""


class Claims:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._turns = Turns(queues.PULLS, engine.owners)

    def claim(self, tx: Transaction, wanted: Wanted, limit: int) -> Claimed:
        heads = queues.PULLS.heads(tx, wanted.app_id)
        starts = queues.starts(tx, {line: at for line, at in heads.items() if wanted.is_in(line)})
        ready = {line: heads[line] for line, at in starts.items() if at <= tx.now}
        tasks: list[Started] = []
        full_lanes: set[str | None] = set()

        def take(run: Run, step: StepRecord) -> None:
            if attempts.may_start(run, step, "pull"):
                attempts.start(run, step, attempts.new_token(), None)
                tasks.append(self._engine.started(tx, run, step))
            elif step.task and attempts.is_due(run, step, "pull"):
                full_lanes.add(step.task.lane)

        looks = limit + _SPARE
        in_turn = self._turns.order(tx, ready, looks, lambda _, line: line.lane not in full_lanes)
        for turn in islice(in_turn, 2 * looks):
            work.visit_unless_locked(self._engine, tx, TaskRef(*turn.row), take)
            self._turns.note_served(turn)
            if len(tasks) == limit or sum(task.size for task in tasks) >= FULL_BYTES:
                break
        return Claimed(tasks, min(starts.values(), default=None))
