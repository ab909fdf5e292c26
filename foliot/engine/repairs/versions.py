"""Moving a run to another version of its workflow. Steps are matched by name."""

from foliot.engine.catalog import Version
from foliot.engine.params_checks import Checks
from foliot.engine.repairs import calls, replan
from foliot.engine.rules import counting, flow, steps
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.engine.values import scope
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
    for name, undo in new.undo_of.items():
        if name in old.steps and (problem := _harm_to_undo(run, new.steps[name], undo)):
            raise Conflict(
                f"Cannot move the run to version {version.number}: {problem}",
                code="version_mismatch",
            )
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
        if after.undoes and after.undoes != before.undoes:
            replan.reset(run, step, as_new_task=True)
            affected.add(name)
        if is_other_work and step.status in ("failed", "skipped", "cancelled"):
            _forget_work(run, step)
        if step.status not in OPEN_STEP:
            continue
        is_blocked = step.status != "pending" and not (run.record.undoing or _may_go_on(run, step))
        if is_other_work or is_blocked:
            replan.reset(run, step, as_new_task=is_other_work and _has_parts(step))
            affected.add(name)
        dropped = set(before.signals) - set(after.signals)
        for part in (step, *run.items(step)) if dropped and not run.is_stopping(step) else ():
            if _has_call_waiting_for(run, part, dropped):
                replan.reset(run, part)
                affected.add(name)
        for part in (step, *run.items(step)) if before.limit != after.limit else ():
            if part.task and part.task.phase in ("push", "pull") and part.task.due_at is not None:
                steps.enqueue(run, part, part.task.due_at)
    return affected


def _harm_to_undo(run: Run, after: Step, undo: str) -> str | None:
    """Why `undo` could not undo, once and in full, what this step has done so far."""
    step, before = run.step(after.name), run.workflow.steps[after.name]
    is_undoing, is_open = run.record.undoing, step.status in OPEN_STEP
    if not step.has_acted or (is_open and not is_undoing):
        return None
    is_forgotten = _work(before) != _work(after) and step.status != "completed" and _has_parts(step)
    if _list_source(before) != _list_source(after) or is_forgotten:
        return (
            f"step '{step.name}' has acted, and that version changes it so that '{undo}' could "
            "not undo that. Let the run be undone first, or leave the step as it was."
        )
    old_undo = run.workflow.undo_of.get(step.name, undo)
    if is_undoing and old_undo != undo:
        parts = (run.step(old_undo), *run.items(run.step(old_undo)))
        if any(part.status == "completed" or part.skip_cause == "by_hand" for part in parts):
            return (
                f"'{old_undo}' has undone work of step '{step.name}', and '{undo}' would do so "
                "again. Keep the undo step's name until the undoing is over."
            )
    return None


def _list_source(step: Step) -> scope.Segments | None:
    return scope.source_of(step.for_each) if step.for_each else None


def _has_call_waiting_for(run: Run, step: StepRecord, signals: set[str]) -> bool:
    waits = run.source.calls(step).open() if step.call_counts and step.call_counts.open else []
    return any(not signals.isdisjoint(call.signals) for call in waits)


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
    """What must stay the same while the step is in flight."""
    return step.kind, step.dispatch, step.for_each is None, step.undoes


def _work(step: Step) -> object:
    """If this differs, what the step has done so far is of no use to the new version."""
    return step.kind, step.dispatch, step.undoes, step.for_each, step.block and step.block.work
