"""Finding the step or the item that a repair names, or saying why it cannot."""

from foliot.common.logs import quoted
from foliot.engine.run.run import Run
from foliot.errors import Conflict, Invalid
from foliot.store.runs.records import StepRecord


def named_step(run: Run, name: str) -> StepRecord:
    if name not in run.workflow.steps:
        raise Invalid.field("step", f"this run's workflow has no step named {quoted(name)}")
    return run.step(name)


def item(run: Run, whole: StepRecord, index: int, action: str) -> StepRecord:
    total = count_items(run, whole, action)
    if index >= total:
        raise Invalid.field("index", f"step '{whole.name}' has {total} items")
    return run.step(whole.name, index)


def count_items(run: Run, whole: StepRecord, action: str) -> int:
    if run.spec(whole).for_each is None:
        raise Invalid.field("index", f"step '{whole.name}' has no items")
    if whole.item_counts is None or whole.status == "skipped" or whole.stays_skipped:
        raise Conflict(
            f"Cannot {action} an item of step '{whole.name}': it is {whole.status}, "
            "and has none open.",
            code="not_allowed",
        )
    return whole.item_counts.total


def refuse_while_undoing(run: Run, action: str) -> None:
    if run.record.undoing:
        raise Conflict(
            f"Cannot {action}: its undoing has not finished. Let it finish, or redrive or skip "
            "the undo step that is in the way.",
            code="not_allowed",
        )
