"""`for_each`: one step, many items. Only a window of them is open, and has rows, at a time."""

from collections.abc import Iterator

from foliot.common import jsonparts
from foliot.common.jsontext import Json
from foliot.engine.rules import steps
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.engine.values import scope
from foliot.store.runs.records import WHOLE_STEP, Failure, ItemCounts, StepRecord
from foliot.workflows.model.paths import MISSING, Path

MAX_ITEMS = 10_000

_EFFORT_OF_AN_INPUT = 500


def begin(run: Run, step: StepRecord, path: Path) -> None:
    """Read the list, unless a repair has kept it."""
    if step.item_counts is None and run.spec(step).undoes:
        target = run.undone_by(step)
        assert target.item_counts is not None
        total = max((item.item + 1 for item in run.items(target) if item.has_acted), default=0)
        listed = target.item_counts
        step.item_counts = ItemCounts(
            total, state_version=listed.state_version, task_bytes=listed.task_bytes
        )
    elif step.item_counts is None:
        source = scope.Scope(run)
        values = source.elements(path)
        if problem := _problem(values):
            steps.fail(run, step, Failure("invalid_input", f"for_each: {path.text} {problem}"))
            return
        assert isinstance(values, list)
        rest = run.changed_inputs[step.name, WHOLE_STEP] = source.source_without_list(path)
        for index, value in enumerate(values):
            run.changed_inputs[step.name, index] = jsonparts.text_of(value)
        run.effort += len(values) * _EFFORT_OF_AN_INPUT
        step.item_counts = ItemCounts(
            len(values),
            state_version=run.record.state_version,
            task_bytes=len(rest.encode()) + max(map(len, values), default=0),
        )
        run.note("items_listed", step, total=len(values))
    run.move(step, "queue")
    step.started_at = step.started_at or run.now


def items_to_open(run: Run, step: StepRecord) -> Iterator[StepRecord]:
    counts = step.item_counts
    assert counts is not None
    while (
        counts.pending and counts.open < run.spec(step).max_parallel and not run.is_stopping(step)
    ):
        index = counts.first_unopened
        counts.mark_opened(index)
        counts.open += 1
        run.touch(step)
        yield run.step(step.name, index)


def end_if_done(run: Run, step: StepRecord) -> None:
    counts = step.item_counts
    assert counts is not None
    if counts.open or (counts.pending and not run.is_stopping(step)):
        return
    if run.is_stopping(step) and (
        counts.pending or any(item.status == "cancelled" for item in run.items(step))
    ):
        steps.cancel(run, step)
    elif counts.failed:
        steps.fail(run, step, sum_up_failures(run, step))
    else:
        steps.complete(run, step, _joined_outputs(run, step))


def sum_up_failures(run: Run, step: StepRecord) -> Failure:
    """Also gives the step its output, in which a failed item is null."""
    assert step.item_counts is not None
    run.set_output(step, _joined_outputs(run, step))
    failed = [item for item in run.items(step) if item.status == "failed"]
    not_undone = (
        item for item in failed if item.failure and item.failure.error_class == "undo_failed"
    )
    first = next(not_undone, failed[0])
    assert first.failure is not None
    return Failure(
        first.failure.error_class,
        f"{step.item_counts.failed} of {step.item_counts.total} items failed. "
        f"The first is item {first.item}: {first.failure.message}",
    )


def recount(run: Run, step: StepRecord) -> None:
    counts = step.item_counts
    assert counts is not None
    begun = {item.item: item.status for item in run.items(step) if item.status != "pending"}
    counts.open = sum(status in OPEN_STEP for status in begun.values())
    counts.failed = sum(status == "failed" for status in begun.values())
    counts.output_bytes = sum(item.output_bytes for item in run.items(step))
    counts.first_unopened = counts.opened_beyond = 0
    for index in begun:
        counts.mark_opened(index)
    run.touch(step)


def remainder(run: Run, name: str, path: Path, state_version: int | None) -> str:
    """The parameters, state or output that holds the list, without the list."""
    step = run.step(name)
    assert step.item_counts is not None
    version = run.record.state_version if state_version is None else state_version
    if path.segments[0] == "state" and step.item_counts.state_version != version:
        return scope.Scope(run, state_version=version).source_without_list(path)
    return run.input(name, WHOLE_STEP)


def _joined_outputs(run: Run, step: StepRecord) -> str:
    assert step.item_counts is not None
    outputs = run.item_outputs(step)
    run.effort += step.item_counts.output_bytes
    return f"[{','.join(outputs.get(index, 'null') for index in range(step.item_counts.total))}]"


def _problem(values: Json) -> str | None:
    if not isinstance(values, list):
        return "is missing" if values is MISSING else "is not a list"
    if len(values) > MAX_ITEMS:
        return f"has {len(values)} items, and the limit is {MAX_ITEMS}"
    return None
