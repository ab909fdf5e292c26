"""How a step or an item begins to wait, and how it ends."""

import secrets

from foliot.common.jsontext import Json
from foliot.engine.run import sizes
from foliot.engine.run.payloads import MAX_ITEM_OUTPUT_BYTES
from foliot.engine.run.run import Run
from foliot.store.flow.due_work import MOST_CROWDED
from foliot.store.runs.records import WHOLE_STEP, Failure, SkipCause, StepRecord, TaskRecord

_RUN_PART = 32
_CONTENDED_MS = 20


def run_of_task(task_id: str) -> str:
    """The id of the run that a task id starts with."""
    part = task_id.removeprefix("task_")[:_RUN_PART]
    return "-".join((part[:8], part[8:12], part[12:16], part[16:20], part[20:]))


def wait(run: Run, step: StepRecord, task: TaskRecord) -> None:
    if step.status == "pending":
        run.move(step, "queue")
    give_task(run, step, task)


def give_task(run: Run, step: StepRecord, task: TaskRecord) -> None:
    if step.task_id is None:
        step.task_id = f"task_{run.record.uuid.replace('-', '')}{secrets.token_hex(6)}"
    step.task = task._replace(crowd=step.task.crowd if step.task else _crowd(run, step))
    run.touch(step)


def _crowd(run: Run, step: StepRecord) -> int:
    """Which line the task joins: 0 if its run has none ahead, 1 for up to 3, 2 for up to 15."""
    counts = None if step.item == WHOLE_STEP else run.step(step.name).item_counts
    ahead = max(run.tasks_queued, counts.open - 1 if counts else 0)
    run.tasks_queued += 1
    crowd = min((ahead.bit_length() + 1) // 2, MOST_CROWDED)
    is_sent = run.spec(step).dispatch is not None
    return crowd + (MOST_CROWDED + 1 if is_sent and sizes.is_large(sizes.of_task(run, step)) else 0)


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
    run.drop_items(step)
    step.skip_cause, step.skip_reason = cause, reason
    run.note("step_skipped", step, reason=reason)
    _end(run, step)


def abandon(run: Run, step: StepRecord) -> None:
    """Give up whatever is under way for a step or item: its attempt, its child, its open items."""
    step.task = None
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
    if step.failure and run.record.failure is None and not run.spec(step).continue_on_error:
        run.record.failure = Failure(step.failure.error_class, step.failure.message)
        run.record.failed_step = step.name


def describe(failure: Failure) -> dict[str, Json]:
    error: dict[str, Json] = {"class": failure.error_class, "message": failure.message}
    if failure.status is not None:
        error |= {"status": failure.status, "body": failure.body}
    return error


def _end(run: Run, step: StepRecord) -> None:
    step.task = None
    step.ended_at = run.now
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
