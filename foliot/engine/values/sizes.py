"""How large a task will be, worked out without reading any large value."""

from foliot.engine.run.run import Run
from foliot.engine.values import payloads, scope
from foliot.store.runs.records import StepRecord

CALL_BYTES = 300
"""About what a call takes in a task, besides its output and its error."""

SMALL_BYTES = 64 * 1024
"""Up to here a task is written out when its attempt starts, which saves reading its run again."""


def of_inputs(run: Run, step: StepRecord) -> int:
    """The outputs of its dependencies, without the one that holds its `for_each` list."""
    spec = run.spec(step)
    if spec.undoes:
        return run.undone_by(step).output_bytes
    holder = scope.source_of(spec.for_each)[:2] if spec.for_each else None
    size = 0
    for other in run.named(spec.depends_on):
        if other.output_bytes and ("steps", other.name) != holder:
            size += other.output_bytes
    return size


def of_calls(step: StepRecord) -> int:
    counts = step.call_counts
    return counts.data_bytes + counts.error_bytes + counts.total * CALL_BYTES if counts else 0


def of_task(run: Run, step: StepRecord) -> int:
    record, spec = run.record, run.spec(step)
    size = of_inputs(run, step) + record.state_bytes
    if step.call_counts:
        size += of_calls(step)
        if step.task and step.task.state_version not in (None, record.state_version):
            size += payloads.MAX_STATE_BYTES
    if spec.undoes:
        size += of_calls(run.undone_by(step))
    if spec.for_each is None:
        return size + record.params_bytes
    if spec.for_each.segments[0] != "params":
        size += record.params_bytes
    counts = run.step(step.name).item_counts
    # Release 0.1.0 did not measure a list's items.
    return size + ((counts.task_bytes or payloads.MAX_OUTPUT_BYTES) if counts else 0)


def is_large(size: int) -> bool:
    return size > SMALL_BYTES
