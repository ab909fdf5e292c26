"""Handing due tasks of pull steps to a worker."""

from collections.abc import Collection
from functools import partial
from itertools import islice
from typing import NamedTuple

from foliot.engine.core import Engine
from foliot.engine.rules import attempts
from foliot.engine.run.run import Run
from foliot.engine.tasks.turns import Turn, Turns
from foliot.engine.tasks.visits import visit_unless_locked
from foliot.engine.values import sizes
from foliot.engine.values.task_body import Started
from foliot.fairness.budget import Budget
from foliot.store.db.transaction import LONG_TURN_MS, Transaction
from foliot.store.flow import due_work
from foliot.store.flow.due_work import Line
from foliot.store.runs.records import StepRecord, TaskRef

FULL_BYTES = 8 * 1024 * 1024
"""A claim ends with the task that takes it past this."""

MAX_BYTES = 256 * 1024 * 1024
"""Of the tasks that were claimed, and that their workers have yet to read."""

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
        self._turns = Turns(due_work.PULLS, engine.owners)
        self._unread = Budget(MAX_BYTES)

    def release(self, tasks: list[Started]) -> None:
        """Once they have been sent, or cannot be."""
        for task in tasks:
            self._unread.release(task.token)

    def claim(self, tx: Transaction, wanted: Wanted, limit: int) -> Claimed:
        heads = due_work.PULLS.heads(tx, wanted.app_id)
        starts = due_work.starts(tx, {line: at for line, at in heads.items() if wanted.is_in(line)})
        ready = {line: heads[line] for line, at in starts.items() if at <= tx.now}
        tasks: list[Started] = []
        refused: set[Line] = set()
        looks = limit + _SPARE
        in_turn = self._turns.order(tx, ready, looks, lambda _, line: line not in refused)
        for turn in islice(in_turn, 2 * looks):
            take = partial(self._take, tx, turn, tasks, refused)
            visit_unless_locked(self._engine, tx, TaskRef(*turn.row), take)
            self._turns.note_served(turn)
            is_full = len(tasks) == limit or sum(task.size for task in tasks) >= FULL_BYTES
            if is_full or (tasks and tx.turn_ms > LONG_TURN_MS):
                break
        return Claimed(tasks, min(starts.values(), default=None))

    def _take(
        self,
        tx: Transaction,
        turn: Turn,
        tasks: list[Started],
        refused: set[Line],
        run: Run,
        step: StepRecord,
    ) -> None:
        if not attempts.is_due(run, step, "pull"):
            return
        size, token = sizes.of_task(run, step), attempts.new_token()
        # Room comes first, since passing a limit uses some of it up.
        if self._unread.has_room_for(turn.owner, size) and attempts.may_start(run, step, "pull"):
            self._unread.take(turn.owner, token, size, anyway=True)
            tx.on_rollback(lambda: self._unread.release(token))
            attempts.start(run, step, token, None)
            tasks.append(self._engine.started(tx, run, step, size))
        elif attempts.is_due(run, step, "pull"):
            refused.add(turn.line)
