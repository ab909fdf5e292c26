"""One try at a task, from its start to its result. Only the current token can end one."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from msgspec import structs

from foliot.common import jsontext
from foliot.common.clock import format_time, milliseconds
from foliot.common.jsontext import Json
from foliot.engine.calls import recording
from foliot.engine.calls.entries import Entry
from foliot.engine.calls.function import Function, Mistake
from foliot.engine.rules import keys, steps
from foliot.engine.rules.retries import chance_of, retry_delay
from foliot.engine.run.run import Run
from foliot.engine.values import payloads
from foliot.store.runs.calls import key_of
from foliot.store.runs.records import Failure, Phase, StepRecord
from foliot.workflows.model.workflow import Retry


class Completed:
    """Its values are JSON text, since answers wait for the writer and parsed JSON is far larger."""

    def __init__(
        self,
        output: Json = None,
        state_patch: dict[str, Json] | None = None,
        calls: Sequence[Entry] = (),
    ) -> None:
        self.calls = calls
        self.output = jsontext.dump(output)
        self.state_patch = jsontext.dump(state_patch) if state_patch else None


@dataclass(frozen=True, slots=True)
class Failed:
    failure: Failure
    retryable: bool = True
    retry_after_ms: int = 0
    calls: Sequence[Entry] = ()


@dataclass(frozen=True, slots=True)
class HandedBack:
    """The function is to be sent again when one of its calls has ended."""

    calls: Sequence[Entry]


Answer = Completed | Failed | HandedBack
Result = Answer | Literal["deferred", "interrupted", "unstored"]
"""`unstored` stands in for an answer that the database refused."""

OWN_FAULT = Failure(
    "internal_error",
    "Foliot could not store a change to this step, and will try again. Its log says why.",
)
_GOT_NOWHERE = Failed(
    Failure("invalid_response", "the task was handed back with no new call, and none to wait for")
)
_AFTER_OWN_FAULT = Retry(base_delay_ms=2000)


def success(
    output: Json, state: dict[str, Json] | None, calls: Sequence[Entry], *, resume: bool
) -> Completed | HandedBack:
    """An answer that is no error. Raises `ValueError`."""
    if not resume:
        return Completed(output, state, calls)
    if output is not None or state:
        raise ValueError('only a final answer has "output" or "state", and this one has "resume"')
    return HandedBack(calls)


def new_token() -> str:
    return os.urandom(16).hex()


def is_due(run: Run, step: StepRecord, *phases: Phase) -> bool:
    task = step.task
    if task is None or task.phase not in phases or task.paused:
        return False
    return task.due_at is not None and task.due_at <= run.now


def is_current(run: Run, step: StepRecord, token: str) -> bool:
    if step.task is None or step.task.token != token:
        return False
    return not is_due(run, step, "claimed")


def may_start(run: Run, step: StepRecord, phase: Literal["push", "pull"]) -> bool:
    """If the step has a limit, a yes uses some of it up."""
    if step.task is None or not is_due(run, step, phase):
        return False
    # On Postgres a task can be queued while a pause is being committed, and miss its flag.
    if run.source.is_paused(step.name):
        steps.wait(run, step, structs.replace(step.task, paused=True))
        return False
    limit = run.spec(step).limit
    limit_id = step.task.limit_id
    return not (limit and limit_id) or run.source.pass_limit(step.name, limit_id, limit)


def may_start_another_run(run: Run, step: StepRecord) -> bool:
    """Within an attempt, each further `run` call is a start under the step's `per_second`."""
    limit, limit_id = run.spec(step).limit, step.task and step.task.limit_id
    if not (limit and limit_id):
        return True
    return run.source.pass_limit(step.name, limit_id, limit, has_permit=True)


def start(run: Run, step: StepRecord, token: str, holder: str | None) -> None:
    """Begin an attempt: a push by the process `holder`, or else a claim."""
    assert step.task is not None and step.task.due_at is not None
    queued_ms = run.now - step.task.due_at
    run.move(step, "start")
    step.attempts += 1
    step.started_at = step.started_at or run.now
    spec = run.spec(step)
    deadline = run.now + milliseconds(spec.timeout_seconds)
    state_version = step.task.state_version
    step.task = structs.replace(
        step.task,
        phase="pushing",
        due_at=deadline,
        holder=holder,
        token=token,
        deadline=deadline,
        state_version=run.record.state_version if state_version is None else state_version,
    )
    steps.note_acted(run, step)
    if spec.undoes:
        steps.note_undone(run, step)
    if counts := step.call_counts:
        counts.shown = counts.shown_before = counts.ended
        counts.has_moved = counts.is_held_back = 0
    if holder is None:
        _await_answer(run, step)
    run.note("attempt_started", step, attempt=step.attempts, queuedMs=queued_ms)


def record(run: Run, step: StepRecord, result: Result) -> None:
    assert step.task is not None and step.task.token is not None
    if step.task.limit_id and result != "deferred":
        run.source.release_permits(step.task.token)
    if not isinstance(result, str):
        try:
            _record_answer(run, step, result)
        except Mistake as mistake:
            steps.fail(run, step, mistake.failure)
    elif result == "deferred":
        _await_answer(run, step)
        run.note("attempt_deferred", step, attempt=step.attempts)
    else:
        _send_again(run, step, faults=step.task.faults + 1 if result == "unstored" else 0)


def _record_answer(run: Run, step: StepRecord, answer: Answer) -> None:
    if isinstance(answer, HandedBack):
        _hand_back(run, step, answer)
        return
    if answer.calls:
        recording.record(Function(run, step), answer.calls)
    if isinstance(answer, Completed):
        _complete(run, step, answer)
    else:
        _fail(run, step, answer)


def _hand_back(run: Run, step: StepRecord, answer: HandedBack) -> None:
    if not (answer.calls or step.call_counts):
        _fail(run, step, _GOT_NOWHERE)
        return
    function = Function(run, step)
    listed, still_open, *_ = recording.record(function, answer.calls, lists_all=True)
    if any(not call.is_open and call.token == function.token for call in listed):
        function.counts.shown = 0  # It still awaits a call that has ended, so it missed a reply.
    is_waiting = still_open and all(call.status == "waiting" for call in still_open)
    if not (function.counts.has_moved or function.has_news or is_waiting):
        _fail(run, step, _GOT_NOWHERE)
        return
    run.note("attempt_handed_back", step, attempt=step.attempts)
    run.move(step, "retry")
    step.attempts -= 1
    function.go_on(still_open)


def heartbeat(run: Run, step: StepRecord) -> None:
    if step.task is not None and step.task.phase == "claimed":
        _await_answer(run, step)


def expire(run: Run, step: StepRecord) -> None:
    assert step.task is not None
    spec = run.spec(step)
    if step.task.due_at == step.task.deadline or spec.heartbeat_seconds is None:
        problem = f"no answer came within timeout_seconds ({spec.timeout_seconds:g})"
    else:
        problem = f"no heartbeat came within heartbeat_seconds ({spec.heartbeat_seconds:g})"
    record(run, step, Failed(Failure("lease_expired", problem)))


def _send_again(run: Run, step: StepRecord, faults: int) -> None:
    """It was no fault of the app's, so it costs no attempt."""
    error = steps.describe(OWN_FAULT) if faults else None
    run.note("attempt_interrupted", step, attempt=step.attempts, error=error)
    run.move(step, "retry")
    step.attempts -= 1
    steps.enqueue(run, step, run.now + (retry_delay(_AFTER_OWN_FAULT, faults, 0) if faults else 0))
    if faults and step.task:
        step.task, step.failure = structs.replace(step.task, faults=faults), OWN_FAULT


def _await_answer(run: Run, step: StepRecord) -> None:
    """From here the attempt belongs to no process, and only its timer ends it."""
    assert step.task is not None and step.task.deadline is not None
    expires_at = step.task.deadline
    if silence := run.spec(step).heartbeat_seconds:
        expires_at = min(expires_at, run.now + milliseconds(silence))
    step.task = structs.replace(
        step.task, phase="claimed", due_at=expires_at, holder=None, faults=0
    )
    run.touch(step)


def _complete(run: Run, step: StepRecord, result: Completed) -> None:
    try:
        output = payloads.checked_output(result.output)
        if result.state_patch:
            run.set_state(payloads.patched_state(run.state, result.state_patch))
    except payloads.TooLarge as error:
        steps.fail(run, step, Failure("output_too_large", str(error)))
        return
    steps.complete(
        run, step, output, stateVersion=run.record.state_version if result.state_patch else None
    )


def _fail(run: Run, step: StepRecord, result: Failed) -> None:
    retry = run.spec(step).retry
    keys.hold_back(run, step, result.retry_after_ms, retry)
    if named := result.failure.call:
        call = run.source.calls(step).get(key_of(*named))
        is_to_blame = call is not None and call.status == "failed"
        failure = result.failure if is_to_blame else replace(result.failure, call=None)
        result = replace(result, failure=failure, retryable=result.retryable and not is_to_blame)
    if not result.retryable or step.attempts >= retry.max_attempts:
        steps.fail(run, step, result.failure)
        return
    assert step.task is not None and step.task.token is not None
    chance = chance_of(step.task.token)
    due_at = run.now + retry_delay(retry, step.attempts, chance, result.retry_after_ms)
    run.move(step, "retry")
    step.failure = result.failure
    run.note(
        "attempt_failed",
        step,
        attempt=step.attempts,
        error=steps.describe(result.failure),
        retryAt=None if run.is_stopping(step) else format_time(due_at),
    )
    steps.enqueue(run, step, due_at)
