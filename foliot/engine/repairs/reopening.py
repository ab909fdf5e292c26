"""What else starts afresh when a repair reopens a run, or lets its undoing go on."""

from foliot.engine.repairs import replan
from foliot.engine.rules import flow
from foliot.engine.run.run import Run
from foliot.store.runs.records import StepRecord


def reset_failed(run: Run) -> set[str]:
    """Returns the steps that start afresh, or have items that do."""
    names = set()
    for step in run.undo_steps() if run.record.undoing else run.work_steps():
        statuses = ["cancelled"] if run.spec(step).continue_on_error else ["cancelled", "failed"]
        items = [] if step.status == "skipped" or step.stays_skipped else run.items(step)
        for part in (*items, step):
            if part.status in statuses:
                replan.reset(run, part)
                names.add(step.name)
    return names


def redo_undone(run: Run) -> set[str]:
    """Steps that were undone run again as new tasks, with all that follows them.

    Otherwise a customer could keep both the goods and the refund. Returns those steps.
    """
    if run.record.undoing:
        return set()
    work = run.work_steps()
    undone = {step.name for step in work if step.undone and step.skip_cause != "by_hand"}
    next_ones = [name for step in undone for name in run.workflow.steps[step].dependents]
    followers = replan.downstream(run.workflow, next_ones)
    for step in work:
        if step.skip_cause == "by_hand" or step.stays_skipped:
            _keep_skipped(run, step, waits=step.name in followers)
        elif step.name in followers or (step.name in undone and not step.item_counts):
            replan.reset(run, step, as_new_task=True)
        elif step.name in undone:
            _redo_items(run, step)
    for step in run.undo_steps():
        if step.status != "pending":
            replan.reset(run, step, as_new_task=True)
    return undone | followers


def _keep_skipped(run: Run, step: StepRecord, *, waits: bool) -> None:
    """If it `waits`, it is pending until the steps before it are redone, and is then skipped."""
    for part in (step, *run.items(step)):
        if part.undone:
            part.has_acted = False  # It is not to be undone twice.
            run.touch(part)
    if waits:
        step.stays_skipped = True
        replan.back_to_pending(run, step)


def _redo_items(run: Run, step: StepRecord) -> None:
    items = run.items(step)
    for item in items:
        if item.skip_cause == "by_hand":
            _keep_skipped(run, item, waits=False)
        elif item.undone:
            replan.reset(run, item, as_new_task=True)
    step.undone, step.has_acted = False, any(item.has_acted for item in items)
    replan.back_to_pending(run, step)


def reopen_the_rest(run: Run, named: set[str]) -> set[str]:
    """A run that has ended cannot go on with failed or undone steps, so they start afresh too."""
    failed = {
        step.name
        for step in run.all_steps()
        if any(part.status == "failed" for part in run.items(step) or [step])
    }
    affected = redo_undone(run)
    affected |= reset_failed(run)
    run.resets.also_failed = (failed & affected) - named
    return affected


def go_on(run: Run, affected: set[str]) -> list[str]:
    if run.was_reopened:
        flow.queue_up(run)
    replan.recount(run)
    flow.advance(run)
    return replan.forecast(run, affected)
