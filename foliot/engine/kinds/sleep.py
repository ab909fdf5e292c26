"""`sleep` steps: waiting for a time."""

from foliot.common.clock import format_time, milliseconds, parse_time
from foliot.engine.core import Engine
from foliot.engine.rules import steps
from foliot.engine.run.kind import Kind
from foliot.engine.run.run import Run
from foliot.engine.values import scope
from foliot.store.db.transaction import Transaction
from foliot.store.runs.records import Failure, StepRecord, TaskRecord
from foliot.workflows.kinds.sleep import Sleep


class SleepKind(Kind):
    def begin(self, run: Run, step: StepRecord, due_at: int) -> None:
        sleep = run.spec(step).block_as(Sleep)
        if sleep.until is None:
            until = run.now + milliseconds(sleep.seconds or 0)
        else:
            value = scope.Scope(run).scalar(sleep.until)
            try:
                until = parse_time(value if isinstance(value, str) else "")
            except ValueError:
                problem = f"{sleep.until.text} must be a time such as 2027-03-01T09:00:00Z"
                steps.fail(run, step, Failure("invalid_input", problem))
                return
        step.started_at = run.now
        steps.wait(run, step, TaskRecord("waiting", until, reason="sleep"))
        run.note("step_waiting", step, reason="sleep", until=format_time(until))
        if until <= run.now:
            steps.complete(run, step, "null")

    def when_due(self, engine: Engine, tx: Transaction, run: Run, step: StepRecord) -> None:
        steps.complete(run, step, "null")
