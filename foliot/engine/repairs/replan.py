"""Putting steps back to pending, and working out afresh what the run is waiting for."""

from collections.abc import Collection, Iterable
from graphlib import TopologicalSorter

from foliot.engine.repairs import calls
from foliot.engine.rules import counting, steps, trigger_rules
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.store.runs.records import StepRecord
from foliot.workflows.model.workflow import Workflow


def in_order(workflow: Workflow) -> Iterable[str]:
    """Each step after its dependencies."""
    graph = {name: spec.depends_on for name, spec in workflow.steps.items()}
    return TopologicalSorter(graph).static_order()


def downstream(workflow: Workflow, names: Collection[str]) -> set[str]:
    """These steps, and all that come after any of them."""
    found = set(names)
    for name in in_order(workflow):
        if not found.isdisjoint(workflow.steps[name].depends_on):
            found.add(name)
    return found


def reset(
    run: Run, step: StepRecord, *, as_new_task: bool = False, keep_items: bool = True
) -> None:
    """Dropping the task drops its token, so an attempt in flight can record nothing."""
    is_new_work = as_new_task or step.status == "completed"
    if is_new_work or not keep_items:
        note_if_not_undone(run, [step] if is_new_work and not step.item_counts else run.items(step))
        steps.abandon(run, step)
        run.drop_items(step)
    elif step.status in OPEN_STEP and (step.child or step.call_counts):
        steps.abandon(run, step)
    for item in run.items(step):
        if item.status in ("waiting", "running", "cancelled"):
            reset(run, item)
    if is_new_work:
        calls.drop_from(run, step, 0)
        step.task_id = step.child = None
        step.has_acted = step.undone = step.stays_skipped = False
    else:
        calls.restart_unfinished(run, step)
    if step.child:
        run.resets.children[step.name] = step.child
    back_to_pending(run, step)


def back_to_pending(run: Run, step: StepRecord) -> None:
    """It keeps its task id, its calls and its items."""
    run.resets.steps.add(step.name)
    run.move(step, "reset")
    step.attempts = 0
    step.task = step.failure = step.answer = None
    step.started_at = step.ended_at = None
    if not step.stays_skipped:
        run.set_output(step, "null")
        step.skip_cause = step.skip_reason = None
    elif step.skip_cause != "by_hand":
        step.skip_cause, step.skip_reason = "by_hand", "skipped by hand before the run was reopened"


def note_if_not_undone(run: Run, parts: list[StepRecord]) -> None:
    for part in parts:
        if part.name in run.workflow.undo_of and part.has_acted and not part.undone:
            run.resets.not_undone.add(part.name)


def reset_consequences(run: Run, causes: set[str]) -> set[str]:
    """Reset whatever was decided by how `causes` ended. Returns `causes` and those steps."""
    changed = set(causes)
    for name in in_order(run.workflow):
        step, spec = run.step(name), run.workflow.steps[name]
        if name in changed or changed.isdisjoint(spec.depends_on):
            continue
        if spec.undoes or step.skip_cause == "by_hand":
            continue
        follows_outcome = spec.trigger_rule in ("one_failed", "all_done")
        if follows_outcome or step.status not in ("completed", "failed"):
            reset(run, step, keep_items=not follows_outcome)
            changed.add(name)
    return changed


def recount(run: Run) -> None:
    """After a repair: find the run's failure, and what it now waits for."""
    work = run.work_steps()
    run.record.failure = run.record.failed_step = None
    for step in sorted(work, key=lambda step: step.ended_at or 0):
        if step.status == "failed":
            steps.blame(run, step)
    counting.count_open(run, work)


def forecast(run: Run, affected: set[str]) -> list[str]:
    """The open steps from `affected` on that will run, if each succeeds and each `when` holds."""
    outcomes: dict[str, trigger_rules.Outcome] = {}
    for name in in_order(run.workflow):
        step, spec = run.step(name), run.workflow.steps[name]
        if step.status not in OPEN_STEP:
            outcomes[name] = trigger_rules.outcome(step)
        elif step.status == "pending" and (
            objection := trigger_rules.objection(
                spec.trigger_rule, {d: outcomes[d] for d in spec.depends_on}
            )
        ):
            outcomes[name] = "failed" if objection[0] == "upstream_failure" else "skipped"
        else:
            outcomes[name] = "completed"
    reach = downstream(run.workflow, affected)
    return [
        name
        for name in run.workflow.steps
        if name in reach and outcomes[name] == "completed" and _is_ahead(run, run.step(name))
    ]


def _is_ahead(run: Run, step: StepRecord) -> bool:
    if step.stays_skipped:
        return False
    if run.spec(step).undoes and not (run.record.undoing and run.undone_by(step).has_acted):
        return False
    # A sleep that is over, or a wait whose signal was stored, runs within the repair itself.
    just_ran = step.status == "completed" and (step.name, step.item) in run.changed_steps
    return just_ran or step.status in ("pending", "waiting")
