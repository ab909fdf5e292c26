"""Undoing a run that would end failed or cancelled.

It has three stages: attempts in flight end, then children end, and then the undo steps run. They
are ordinary steps, whose order is that of the steps that they undo, reversed.
"""

from collections.abc import Iterator

from foliot.common.clock import SECOND
from foliot.common.jsontext import Json
from foliot.engine.rules import counting, steps
from foliot.engine.run.run import Run
from foliot.store.runs.family import Member
from foliot.store.runs.records import WHOLE_STEP, Failure, StepRecord, UndoCause

_CHILD_WAKES_MS = 30 * SECOND
"""A child's end wakes the run, so this is only in case that is missed."""
_NOTHING_WAKES_MS = SECOND


def is_needed(run: Run) -> bool:
    """A child may turn out to have completed, so one that was started counts too."""
    if any(
        step.has_acted or _has_children(run, step) for step in map(run.undone_by, run.undo_steps())
    ):
        return True
    # It stays open for its children's undoing as well, so that a failure of that shows here.
    has_children = any(_has_children(run, step) or step.call_counts for step in run.all_steps())
    return has_children and run.source.has_descendant_that_undoes()


def _has_children(run: Run, step: StepRecord) -> bool:
    return run.spec(step).kind == "workflow" and bool(step.child or step.item_counts)


def begin(run: Run, cause: UndoCause, actor: str | None = None, **detail: Json) -> None:
    run.record.undoing = cause
    run.note("undo_started", actor=actor, cause=cause, **detail)
    for step in run.work_steps():
        items = run.items(step)
        if any(item.status == "running" for item in items):
            step.task = None  # No more of its items are to be opened.
            steps.cancel_open(run, [item for item in items if item.status == "waiting"])
        elif step.status != "running":
            steps.cancel_open(run, [step])
    counting.count_open(run, run.work_steps())


def skip_all(run: Run, reason: str) -> None:
    for step in run.undo_steps():
        if step.status == "pending":
            steps.pass_over(run, step, "rule", reason)
    run.record.open_steps = 0


def pass_over_if_needless(run: Run, undo: StepRecord) -> bool:
    target = run.undone_by(undo)
    has_items = undo.item != WHOLE_STEP or run.spec(undo).for_each is None or target.item_counts
    if target.has_acted and has_items:
        return False
    is_child = run.spec(target).kind == "workflow"
    why = "has no child that completed" if is_child else "was never sent"
    steps.pass_over(run, undo, "rule", f"'{target.name}' {why}")
    return True


def waits_for_children(run: Run) -> bool:
    """If any descendant is still running, the run is reminded to look again."""
    is_first_look = run.events or run.unwanted_children
    if run.source.has_running_child():
        run.look_at_children_at = run.now + (0 if is_first_look else _CHILD_WAKES_MS)
    elif any(member.status == "running" for member in run.source.descendants()):
        run.look_at_children_at = run.now + _NOTHING_WAKES_MS
    return run.look_at_children_at is not None


def open_undo_steps(run: Run) -> None:
    """Once all else is quiet. A child that completed just before its cancel is undone too."""
    for child, step in _children(run):
        if child.status == "completed" and step.child == child.uuid and not step.has_acted:
            output = run.source.result_of_child(child.id)
            if step.name in run.workflow.undo_of and isinstance(output, str):
                steps.note_acted(run, step)
                if step.status != "skipped":
                    run.set_output(step, output)
    counting.count_open(run, run.undo_steps())


def children_not_undone(run: Run) -> list[Member]:
    return [
        child
        for child, step in _children(run)
        if (child.status, child.error_class) == ("failed", "undo_failed")
        and step.skip_cause != "by_hand"
        and (step.child == child.uuid or run.source.calls(step).has_child(child.uuid))
    ]


def failure(run: Run) -> tuple[Failure, str] | None:
    """What could not be undone, and the step to look at."""
    for step in run.undo_steps():
        if step.status == "failed" and step.failure:
            problem = f"'{run.spec(step).undoes}' could not be undone: {step.failure.message}"
            return Failure("undo_failed", problem), step.name
    for child in children_not_undone(run):
        return Failure("undo_failed", f"child run {child.uuid} could not be undone"), child.step
    return None


def _children(run: Run) -> Iterator[tuple[Member, StepRecord]]:
    for member in run.source.descendants():
        if member.parent_uuid == run.record.uuid and member.step in run.workflow.steps:
            whole = run.step(member.step)
            if member.item < (whole.item_counts.total if whole.item_counts else 0):
                yield member, run.step(member.step, member.item)
