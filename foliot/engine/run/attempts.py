"""One try at a task, from its start to its result. Only the current token can end one."""

import secrets
from dataclasses import dataclass
from typing import Literal

from foliot.common import jsontext
from foliot.common.clock import format_time, milliseconds
from foliot.common.jsontext import Json
from foliot.engine.run import payloads, steps
from foliot.engine.run.run import Run
from foliot.store.runs.records import Failure, Phase, StepRecord
from foliot.workflows.model.workflow import Retry

_JITTER = 0.1


class Completed:
    """Its values are JSON text, since answers wait for the writer and parsed JSON is far larger."""

    def __init__(self, output: Json = None, state_patch: dict[str, Json] | None = None) -> None:
        self.output = jsontext.dump(output)
        self.state_patch = jsontext.dump(state_patch) if state_patch else None


@dataclass(frozen=True, slots=True)
class Failed:
    failure: Failure
    retryable: bool = True
    retry_after_ms: int = 0


Result = Completed | Failed | Literal["deferred", "interrupted", "unstored"]
"""`unstored` stands in for an answer that the database refused."""

OWN_FAULT = Failure(
    "internal_error",
    "Foliot could not store a change to this step, and will try again. Its log says why.",
)
_AFTER_OWN_FAULT = Retry(base_delay_ms=2000)


def new_token() -> str:
    return secrets.token_hex(16)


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
        steps.wait(run, step, step.task._replace(paused=True))
        return False
    limit = run.spec(step).limit
    limit_id = step.task.limit_id
    return not (limit and limit_id) or run.source.pass_limit(step.name, limit_id, limit)


def start(run: Run, step: StepRecord, token: str, holder: str | None) -> None:
    """Begin an attempt: a push by the process `holder`, or else a claim."""
    assert step.task is not None and step.task.due_at is not None
    queued_ms = run.now - step.task.due_at
    run.move(step, "start")
    step.attempts += 1
    step.started_at = step.started_at or run.now
    deadline = run.now + milliseconds(run.spec(step).timeout_seconds)
    step.task = step.task._replace(
        phase="pushing", due_at=deadline, holder=holder, token=token, deadline=deadline
    )
    if holder is None:
        _await_answer(run, step)
    run.note("attempt_started", step, attempt=step.attempts, queuedMs=queued_ms)


def record(run: Run, step: StepRecord, result: Result) -> None:
    assert step.task is not None and step.task.token is not None
    if step.task.limit_id and result != "deferred":
        run.source.release_permits(step.task.token)
    if isinstance(result, Completed):
        _complete(run, step, result)
    elif isinstance(result, Failed):
        _fail(run, step, result)
    elif result == "deferred":
        _await_answer(run, step)
        run.note("attempt_deferred", step, attempt=step.attempts)
    else:
        _send_again(run, step, faults=step.task.faults + 1 if result == "unstored" else 0)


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


def retry_delay(retry: Retry, attempts: int, chance: float, asked_for_ms: int = 0) -> int:
    """`chance` is from 0 to 1."""
    doublings = min(attempts - 1, 64) if retry.backoff == "exponential" else 0
    backoff = min(retry.base_delay_ms << doublings, retry.max_delay_ms)
    return max(round(backoff * (1 + _JITTER * chance)), min(asked_for_ms, retry.max_delay_ms))


def _send_again(run: Run, step: StepRecord, faults: int) -> None:
    """It was no fault of the app's, so it costs no attempt."""
    error = steps.describe(OWN_FAULT) if faults else None
    run.note("attempt_interrupted", step, attempt=step.attempts, error=error)
    run.move(step, "retry")
    step.attempts -= 1
    steps.enqueue(run, step, run.now + (retry_delay(_AFTER_OWN_FAULT, faults, 0) if faults else 0))
    if faults and step.task:
        step.task, step.failure = step.task._replace(faults=faults), OWN_FAULT


def _await_answer(run: Run, step: StepRecord) -> None:
    """From here the attempt belongs to no process, and only its timer ends it."""
    assert step.task is not None and step.task.deadline is not None
    expires_at = step.task.deadline
    if silence := run.spec(step).heartbeat_seconds:
        expires_at = min(expires_at, run.now + milliseconds(silence))
    step.task = step.task._replace(phase="claimed", due_at=expires_at, holder=None, faults=0)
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
    if not result.retryable or step.attempts >= retry.max_attempts:
        steps.fail(run, step, result.failure)
        return
    assert step.task is not None and step.task.token is not None
    chance = int(step.task.token[:4], 16) / 0xFFFF  # The token is random already.
    due_at = run.now + retry_delay(retry, step.attempts, chance, result.retry_after_ms)
    run.move(step, "retry")
    step.failure = result.failure
    run.note(
        "attempt_failed",
        step,
        attempt=step.attempts,
        error=steps.describe(result.failure),
        retryAt=format_time(due_at),
    )
    steps.enqueue(run, step, due_at)
