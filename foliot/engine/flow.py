"""What follows a change: which steps open or are skipped, and whether the run has ended."""

from foliot.engine import rules, scope, steps, waits
from foliot.engine.run import Run
from foliot.engine.transitions import OPEN_STEP
from foliot.store.records import Failure, StepRecord


def begin(run: Run) -> None:
    run.decidable.extend(run.step(name) for name in run.workflow.first_steps)


def advance(run: Run) -> None:
    while run.decidable:
        _decide(run, run.decidable.popleft())
    record = run.record
    if record.status != "running" or record.open_steps:
        return
    if record.failure is None:
        run.act("complete")
        run.note("run_completed")
    else:
        run.act("fail")
        run.note("run_failed", error=steps.describe(record.failure) | {"step": record.failed_step})


def fail_to_spawn(run: Run, message: str) -> None:
    run.record.failure = Failure("spawn_failed", message)
    cancel_open_steps(run)


def cancel_open_steps(run: Run) -> None:
    for step in run.all_steps():
        if step.status in OPEN_STEP:
            run.move(step, "cancel")
            step.task = None
            step.ended_at = run.now
    run.record.open_steps = 0


def _decide(run: Run, step: StepRecord) -> None:
    spec = run.spec(step)
    outcomes = {other.name: rules.outcome(other) for other in run.dependencies(step)}
    if objection := rules.objection(spec.trigger_rule, outcomes):
        steps.pass_over(run, step, *objection)
        return
    for condition in spec.when:
        if not condition.holds(scope.root_for(run, condition.path)):
            steps.pass_over(run, step, "condition", f"'{condition.describe()}' does not hold")
            return
    if spec.sleep:
        waits.begin_sleep(run, step, spec.sleep)
    elif spec.wait:
        waits.begin_wait(run, step, spec.wait)
    else:
        steps.enqueue(run, step, run.now)
