"""Tasks: steps that the app does, pushed to its handler or claimed by its workers."""

from foliot.engine.calls import children
from foliot.engine.calls.function import Function, Mistake, address_of
from foliot.engine.core import Engine
from foliot.engine.params_checks import Unchecked
from foliot.engine.rules import keys, steps
from foliot.engine.run.kind import Kind, OpenWait
from foliot.engine.run.run import Run
from foliot.store.db.transaction import Transaction
from foliot.store.runs import tasks
from foliot.store.runs.records import StepRecord, TaskRecord, TaskRef


class TaskKind(Kind):
    has_attempts = True

    def begin(self, run: Run, step: StepRecord, due_at: int) -> None:
        spec = run.spec(step)
        assert spec.dispatch is not None
        limit_id = keys.limit_id_of(run, step)
        is_paused = run.source.is_paused(step.name)
        steps.wait(run, step, TaskRecord(spec.dispatch, due_at, is_paused, limit_id=limit_id))

    def when_due(
        self, engine: Engine, tx: Transaction, run: Run, step: StepRecord
    ) -> Unchecked | None:
        """It is a function that waits on its calls."""
        if step.task and step.task.reason == "child":
            tasks.lock(tx, TaskRef(run.record.id, step.item, step.name))
        function = Function(run, step)
        try:
            check = children.start_due(engine, tx, function, function.rows.open())
            still_open = function.catch_up()
        except Mistake as mistake:
            steps.fail(run, step, mistake.failure)
            return None
        if check:
            steps.wait(run, step, TaskRecord("check", run.now, reason="child"))
        else:
            function.go_on(still_open, children_are_watched=True)
        return check

    def waiting_for(self, run: Run, name: str, signal: str) -> list[OpenWait]:
        return [
            OpenWait(since, item, number, wait_id, address_of(StepRecord(name, item), key), name)
            for since, item, number, key, wait_id in run.source.waiting_calls(name, signal)
        ]

    def take_signal(self, run: Run, step: StepRecord) -> None:
        function = Function(run, step)
        try:
            still_open = function.catch_up()
        except Mistake as mistake:
            steps.fail(run, step, mistake.failure)
            return
        if step.task and step.task.phase == "waiting":
            function.go_on(still_open)
