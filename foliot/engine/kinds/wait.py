"""`wait` steps: waiting for a signal, for ever or until a timeout."""

from foliot.common.clock import format_optional_time, milliseconds
from foliot.engine.core import Engine
from foliot.engine.rules import steps
from foliot.engine.run.kind import Kind, OpenWait
from foliot.engine.run.run import Run
from foliot.store.db.transaction import Transaction
from foliot.store.runs.records import WHOLE_STEP, Failure, StepRecord, TaskRecord
from foliot.workflows.kinds.wait import Wait


class WaitKind(Kind):
    def begin(self, run: Run, step: StepRecord, due_at: int) -> None:
        wait = run.spec(step).block_as(Wait)
        timeout = wait.timeout_seconds
        until = None if timeout is None else run.now + milliseconds(timeout)
        # Each opening has an id of its own, which is the same in a dry run as in the real repair.
        step.started_at, step.task_id = run.now, steps.task_id(run, f"{run.record.last_event:012x}")
        steps.wait(run, step, TaskRecord("waiting", until, reason="signal", signals=wait.signals))
        run.note(
            "step_waiting",
            step,
            reason="signal",
            signals=wait.signals,
            until=format_optional_time(until),
        )
        self.take_signal(run, step)

    def when_due(self, engine: Engine, tx: Transaction, run: Run, step: StepRecord) -> None:
        wait = run.spec(step).block_as(Wait)
        if wait.on_timeout == "continue":
            steps.complete(run, step, '{"signal":null,"payload":null}')
        else:
            names = " or ".join(wait.signals)
            problem = f"no {names} signal came within {wait.timeout_seconds:g} s"
            steps.fail(run, step, Failure("signal_timeout", problem))

    def waiting_for(self, run: Run, name: str, signal: str) -> list[OpenWait]:
        step = run.step(name)
        if step.status != "waiting":
            return []
        return [OpenWait(step.started_at or 0, WHOLE_STEP, 0, steps.wait_id(step), name, name)]

    def take_signal(self, run: Run, step: StepRecord) -> None:
        wait = run.spec(step).block_as(Wait)
        signal = run.source.take_signal(wait.signals, step.name)
        if signal is None:
            return
        name, output = signal[0], steps.signal_as_output(*signal)
        if name in wait.fail_on:
            # A step that cleans up after a rejection will want to know what it said.
            run.set_output(step, output)
            steps.fail(run, step, Failure("signal_rejected", f"the signal '{name}' was received"))
        else:
            steps.complete(run, step, output, signal=name)
