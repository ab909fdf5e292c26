"""Moving a run to another version of its workflow. Steps are matched by name."""

from foliot.engine.catalog import Version
from foliot.engine.params_checks import Checks
from foliot.engine.repairs import calls, replan
from foliot.engine.run import counting, flow, steps
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.errors import Conflict
from foliot.store.runs.records import StepRecord
from foliot.workflows.model.workflow import Step


def check_fit(run: Run, version: Version, checks: Checks) -> None:
    new = version.workflow
    refusal = f"Cannot move the run to version {version.number}"
    for step in run.all_steps():
        in_flight = any(_is_in_flight(run, part) for part in (step, *run.items(step)))
        successor = new.steps.get(step.name)
        if in_flight and (successor is None or _kind(successor) != _kind(run.spec(step))):
            change = "has no such step" if successor is None else "makes it another kind of step"
            raise Conflict(
                f"{refusal}: step '{step.name}' is in flight, and that version {change}. "
                "Let the step end, or cancel the run first.",
                code="version_mismatch",
            )
    if problem := checks.problem(version, run.params):
        raise Conflict(
            f"{refusal}: its parameters do not fit ({problem}).", code="version_mismatch"
        )


def switch(run: Run, version: Version, affected: set[str]) -> set[str]:
    """Returns `affected`, without the steps that are gone and with those that start anew."""
    old, new = run.workflow, version.workflow
    for step in run.all_steps():
        if step.name not in new.steps:
            steps.abandon(run, step)
            run.drop_items(step)
            calls.drop_from(run, step, 0)
            run.remove(step)
    run.workflow, run.record.version_id = new, version.id
    affected = {name for name in new.steps if name in affected or name not in old.steps}
    for name in replan.in_order(new):
        step, before, after = run.step(name), old.steps.get(name), new.steps[name]
        if before is None:
            continue
        is_other_work = _work(before) != _work(after)
        if is_other_work and step.status in ("failed", "skipped"):
            _forget_work(run, step)
        if step.status not in OPEN_STEP:
            continue
        is_blocked = step.status != "pending" and not (after.undoes or _may_go_on(run, step))
        if is_other_work or is_blocked:
            replan.reset(run, step, as_new_task=is_other_work and _has_parts(step))
            affected.add(name)
        for part in (step, *run.items(step)) if before.limit != after.limit else ():
            if part.task and part.task.phase in ("push", "pull") and part.task.due_at is not None:
                steps.enqueue(run, part, part.task.due_at)
    return affected


def _is_in_flight(run: Run, step: StepRecord) -> bool:
    if step.task is None or step.task.phase == "decide":
        return False
    is_between_attempts = run.kind(step).has_attempts and not step.call_counts
    return step.status == "running" or not is_between_attempts


def _forget_work(run: Run, step: StepRecord) -> None:
    """Otherwise a later redrive would take up the old version's items or child."""
    steps.abandon(run, step)
    run.drop_items(step)
    calls.drop_from(run, step, 0)
    step.child = None
    run.touch(step)


def _has_parts(step: StepRecord) -> bool:
    return bool(step.item_counts or step.child or step.call_counts)


def _may_go_on(run: Run, step: StepRecord) -> bool:
    return not counting.open_dependencies(run, step) and flow.objection(run, step) is None


def _kind(step: Step) -> object:
    return step.kind, step.dispatch, step.for_each is None, step.undoes


def _work(step: Step) -> object:
    return step.kind, step.dispatch, step.undoes, step.for_each, step.block and step.block.work
