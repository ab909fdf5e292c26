"""Steps that wait for a time or for a signal."""

from foliot.common import jsontext
from foliot.common.clock import format_optional_time, format_time, milliseconds, parse_time
from foliot.engine.run import scope, steps
from foliot.engine.run.run import Run
from foliot.store.runs.records import Failure, StepRecord, TaskRecord
from foliot.workflows.model.workflow import Sleep, Wait


def begin_sleep(run: Run, step: StepRecord, sleep: Sleep) -> None:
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
    steps.wait(run, step, TaskRecord("sleep", until))
    run.note("step_waiting", step, reason="sleep", until=format_time(until))
    if until <= run.now:
        steps.complete(run, step, "null")


def begin_wait(run: Run, step: StepRecord, wait: Wait) -> None:
    until = None if wait.timeout_seconds is None else run.now + milliseconds(wait.timeout_seconds)
    step.started_at = run.now
    steps.wait(run, step, TaskRecord("signal", until, signals=wait.signals))
    run.note(
        "step_waiting",
        step,
        reason="signal",
        signals=wait.signals,
        until=format_optional_time(until),
    )
    take_signal(run, step)


def awaited_names(run: Run) -> set[str]:
    return {name for spec in run.workflow.steps.values() if spec.wait for name in spec.wait.signals}


def first_waiting_for(run: Run, name: str) -> StepRecord | None:
    """The wait that has been open longest for a signal of this name."""
    specs = run.workflow.steps.values()
    waits = (run.step(spec.name) for spec in specs if spec.wait and name in spec.wait.signals)
    waiting = [step for step in waits if step.status == "waiting"]
    return min(waiting, key=lambda step: step.started_at or 0, default=None)


def time_is_up(run: Run, step: StepRecord) -> None:
    wait = run.spec(step).wait
    if wait is None:
        steps.complete(run, step, "null")
    elif wait.on_timeout == "continue":
        steps.complete(run, step, '{"signal":null,"payload":null}')
    else:
        problem = f"no {' or '.join(wait.signals)} signal came within {wait.timeout_seconds:g} s"
        steps.fail(run, step, Failure("signal_timeout", problem))


def take_signal(run: Run, step: StepRecord) -> None:
    wait = run.spec(step).wait
    assert wait is not None
    signal = run.source.take_signal(wait.signals)
    if signal is None:
        return
    name, payload = signal
    output = f'{{"signal":{jsontext.dump(name)},"payload":{payload}}}'
    if name in wait.fail_on:
        # A step that cleans up after a rejection will want to know what it said.
        run.set_output(step, output)
        steps.fail(run, step, Failure("signal_rejected", f"the signal '{name}' was received"))
    else:
        steps.complete(run, step, output, signal=name)
