"""How a step or an item begins to wait, and how it ends."""

import random
from collections.abc import Iterable

from msgspec import structs

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.engine.values import sizes
from foliot.engine.values.payloads import MAX_ITEM_OUTPUT_BYTES
from foliot.store.db.text import digest
from foliot.store.flow.due_work import MOST_CROWDED
from foliot.store.runs.records import WHOLE_STEP, Failure, SkipCause, StepRecord, TaskRecord

_RUN_PART = 32
_CONTENDED_MS = 20


def task_id(run: Run, ending: str) -> str:
    return f"task_{run.record.uuid.replace('-', '')}{ending}"


def run_of_task(task_id: str) -> str:
    """The id of the run that a task id starts with."""
    part = task_id.removeprefix("task_")[:_RUN_PART]
    return "-".join((part[:8], part[8:12], part[12:16], part[16:20], part[20:]))


def wait(run: Run, step: StepRecord, task: TaskRecord) -> None:
    if run.is_stopping(step):
        cancel(run, step)
        return
    if step.status == "pending":
        run.move(step, "queue")
    give_task(run, step, task)


def give_task(run: Run, step: StepRecord, task: TaskRecord) -> None:
    if step.task_id is None:
        step.task_id = task_id(run, random.randbytes(6).hex())
    if step.call_counts:
        # Its calls make it larger with each send, and it sees the same state in all of them.
        crowd = (step.task.crowd if step.task else _crowd(run, step)) % (MOST_CROWDED + 1)
        version = step.task and step.task.state_version
        step.task = structs.replace(task, crowd=crowd + _for_size(run, step), state_version=version)
    else:
        crowd = step.task.crowd if step.task else _crowd(run, step) + _for_size(run, step)
        step.task = structs.replace(task, crowd=crowd)
    run.touch(step)


def _crowd(run: Run, step: StepRecord) -> int:
    """Which line the task joins: 0 if its run has none ahead, 1 for up to 3, 2 for up to 15."""
    counts = None if step.item == WHOLE_STEP else run.step(step.name).item_counts
    ahead = max(run.tasks_queued, counts.open - 1 if counts else 0)
    run.tasks_queued += 1
    return min((ahead.bit_length() + 1) // 2, MOST_CROWDED)


def _for_size(run: Run, step: StepRecord) -> int:
    """Large tasks stand in lines of their own."""
    is_large = run.spec(step).dispatch and sizes.is_large(sizes.of_task(run, step))
    return MOST_CROWDED + 1 if is_large else 0


def enqueue(run: Run, step: StepRecord, due_at: int) -> None:
    """Have a step or an item begin, or be tried again, at this time."""
    run.kind(step).begin(run, step, due_at)


def try_again_soon(run: Run, step: StepRecord) -> None:
    """Something that the step needs is locked by another process."""
    enqueue(run, step, run.now + _CONTENDED_MS)


def complete(run: Run, step: StepRecord, output: str, **detail: Json) -> None:
    if step.item != WHOLE_STEP and output != "null":
        counts = run.step(step.name).item_counts
        assert counts is not None
        if counts.output_bytes + len(output.encode()) > MAX_ITEM_OUTPUT_BYTES:
            problem = (
                f"the items' outputs would together pass the limit of {MAX_ITEM_OUTPUT_BYTES} bytes"
            )
            fail(run, step, Failure("output_too_large", problem))
            return
        counts.output_bytes += len(output.encode())
    run.move(step, "complete")
    run.set_output(step, output)
    step.failure = None
    run.note("step_completed", step, attempt=step.attempts or None, **detail)
    _end(run, step)


def fail(run: Run, step: StepRecord, failure: Failure) -> None:
    run.move(step, "fail")
    step.failure = failure
    run.note("step_failed", step, attempt=step.attempts or None, error=describe(failure))
    if step.item == WHOLE_STEP:
        blame(run, step)
    _end(run, step)


def pass_over(run: Run, step: StepRecord, cause: SkipCause, reason: str) -> None:
    run.move(step, "pass_over")
    if step.name not in run.workflow.undo_of:  # Otherwise items that were sent are yet to undo.
        run.drop_items(step)
    step.skip_cause, step.skip_reason = cause, reason
    run.note("step_skipped", step, reason=reason)
    _end(run, step)


def skip_again(run: Run, step: StepRecord) -> None:
    """The turn has come of a step that was skipped by hand before its run was reopened."""
    run.move(step, "skip")
    step.stays_skipped = False
    _end(run, step)


def cancel(run: Run, step: StepRecord) -> None:
    """Its last attempt has ended, in a run that is being undone."""
    run.move(step, "cancel")
    _end(run, step)


def cancel_open(run: Run, among: Iterable[StepRecord]) -> None:
    """Without waiting for what they have in flight."""
    for step in among:
        if step.status in OPEN_STEP:
            run.move(step, "skip" if step.stays_skipped else "cancel")
            step.ended_at, step.stays_skipped = run.now, False
        if step.status != "completed":
            abandon(run, step)


def note_acted(run: Run, step: StepRecord) -> None:
    """The app has been asked to do the step, or its child has completed."""
    for part in (step, run.step(step.name)) if not step.has_acted else ():
        part.has_acted = True
        run.touch(part)


def note_undone(run: Run, undo: StepRecord) -> None:
    """An undo step, or its item, has been sent or skipped by hand."""
    target = run.undone_by(undo)
    is_by_hand = undo.status == "skipped"
    for part in (target, run.step(target.name), *(run.items(target) if is_by_hand else ())):
        if part.has_acted and not part.undone:
            part.undone = True
            run.touch(part)


def wait_id(step: StepRecord) -> str:
    """Of a `wait` step that is open."""
    return f"wait_{digest(step.task_id or '')[:24]}"


def signal_as_output(name: str, payload: str) -> str:
    return f'{{"signal":{jsontext.dump(name)},"payload":{payload}}}'


def _abandon_calls(run: Run, step: StepRecord) -> None:
    if step.call_counts and step.call_counts.open:
        run.unwanted_children |= run.source.calls(step).abandon_open()
        step.call_counts.open = step.call_counts.failures = 0
        run.touch(step)


def abandon(run: Run, step: StepRecord) -> None:
    """Give up whatever is under way for a step or item: attempt, calls, child and items."""
    step.task = None
    _abandon_calls(run, step)
    if step.child:
        run.unwanted_children.add(step.child)
    for item in run.items(step):
        if item.status in ("waiting", "running"):
            run.move(item, "cancel")
            item.ended_at = run.now
        if item.status != "completed":
            abandon(run, item)
    if step.item_counts:
        step.item_counts.open = 0


def blame(run: Run, step: StepRecord) -> None:
    """Make this failed step the run's error, unless it may fail or another came first."""
    spec, first = run.spec(step), run.record.failure
    if step.failure is None or spec.continue_on_error or spec.undoes:
        return
    # Work that a child could not undo matters more than whatever failed first.
    if first is None or step.failure.error_class == "undo_failed" != first.error_class:
        run.record.failure = Failure(step.failure.error_class, step.failure.message)
        run.record.failed_step = step.name


def describe(failure: Failure) -> dict[str, Json]:
    error: dict[str, Json] = {"class": failure.error_class, "message": failure.message}
    if failure.status is not None:
        error |= {"status": failure.status, "body": failure.body}
    if failure.call:
        error["call"] = {"name": failure.call[0], "n": failure.call[1]}
    return error


def _end(run: Run, step: StepRecord) -> None:
    step.task = None
    step.ended_at = run.now
    _abandon_calls(run, step)
    if step.item != WHOLE_STEP:
        whole = run.step(step.name)
        assert whole.item_counts is not None
        whole.item_counts.open -= 1
        whole.item_counts.failed += step.status == "failed"
        run.touch(whole)
        run.decidable.append(whole)
        return
    run.record.open_steps -= 1
    for name in run.spec(step).dependents:
        dependent = run.step(name)
        # After a repair, completed work may stand downstream of a step that ran again.
        if dependent.status == "pending":
            dependent.open_dependencies -= 1
            run.touch(dependent)
            if dependent.open_dependencies == 0:
                run.decidable.append(dependent)
