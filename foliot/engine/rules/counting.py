"""Working out afresh the counters that `steps` keeps one change at a time."""

from foliot.engine.rules import for_each
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.store.runs.records import StepRecord


def count_open(run: Run, among: list[StepRecord]) -> None:
    """Make these the steps that the run waits for, and line up those that can go on."""
    run.record.open_steps = sum(step.status in OPEN_STEP for step in among)
    for step in among:
        if step.item_counts and step.status in OPEN_STEP:
            for_each.recount(run, step)
            if step.status == "waiting":
                run.decidable.append(step)
        if step.status == "pending":
            step.open_dependencies = len(open_dependencies(run, step))
            run.touch(step)
            if step.open_dependencies == 0:
                run.decidable.append(step)


def open_dependencies(run: Run, step: StepRecord) -> list[str]:
    return [other.name for other in run.named(run.spec(step).after) if other.status in OPEN_STEP]
