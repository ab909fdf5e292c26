"""How large a task will be, worked out without reading any large value."""

from foliot.engine.run import payloads, scope
from foliot.engine.run.run import Run
from foliot.store.runs.records import StepRecord

SMALL_BYTES = 64 * 1024
"""Up to here a task is written out when its attempt starts, which saves reading its run again."""


def of_inputs(run: Run, step: StepRecord) -> int:
    """The outputs of its dependencies, without the one that holds its `for_each` list."""
    path = run.spec(step).for_each
    holder = scope.source_of(path)[:2] if path else None
    return sum(
        other.output_bytes for other in run.dependencies(step) if ("steps", other.name) != holder
    )


def of_task(run: Run, step: StepRecord) -> int:
    record, path, counts = run.record, run.spec(step).for_each, run.step(step.name).item_counts
    size = of_inputs(run, step) + record.state_bytes
    if path is None or path.segments[0] != "params":
        size += record.params_bytes
    # Release 0.1.0 did not measure a list's items.
    return size + ((counts.task_bytes or payloads.MAX_OUTPUT_BYTES) if counts else 0)


def is_large(size: int) -> bool:
    return size > SMALL_BYTES
