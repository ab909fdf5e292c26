"""The routes of workers: claiming tasks, and answering claimed or deferred ones."""

from functools import partial
from typing import Any

import gevent
from flask import Response
from marshmallow import fields, validate

from foliot.access.permissions import WORK
from foliot.api.base.context import reply, services
from foliot.api.base.memory import release_body, reply_until_read
from foliot.api.base.routes import APP, Routes
from foliot.api.base.schemas import (
    MAX_WAIT_SECONDS,
    ApiSchema,
    Flag,
    Seconds,
    Time,
    any_json,
    choice,
    text,
    whole_number,
)
from foliot.api.base.waiting import long_poll
from foliot.common import jsonparts
from foliot.common.clock import milliseconds
from foliot.dispatch.bad_rows import report_and_postpone, write_tracing_faults
from foliot.dispatch.duty import CONTENDED_SECONDS
from foliot.dispatch.pushing.answers import MAX_ANSWER_BYTES, shortened
from foliot.engine import topics
from foliot.engine.run.attempts import Completed, Failed
from foliot.engine.run.payloads import MAX_OUTPUT_BYTES
from foliot.engine.run.steps import run_of_task
from foliot.engine.run.task_body import Started
from foliot.engine.tasks import answers
from foliot.engine.tasks.claims import Claimed, Wanted
from foliot.engine.tasks.visits import TaskFault
from foliot.errors import RequestError
from foliot.store.db.transaction import LONG_TURN_MS, Transaction
from foliot.store.db.writer import ALONE, by_run
from foliot.store.runs.records import Failure

routes = Routes("tasks", __name__)

TASK = f"{APP}/tasks/<taskId>"
MAX_BATCH = 100


class Claim(ApiSchema):
    workflow = text(64, load_default=None)
    steps = fields.List(text(64), load_default=None, validate=validate.Length(1, 1000))
    max = whole_number(1, MAX_BATCH, load_default=1)
    wait_seconds = Seconds(load_default=0, validate=validate.Range(0, MAX_WAIT_SECONDS))


class Task(ApiSchema):
    task_id = fields.String(required=True)
    attempt = fields.Integer(required=True)
    attempt_token = fields.String(required=True)
    deadline = Time(required=True)
    app_id = fields.String(required=True)
    workflow = fields.String(required=True)
    version = fields.Integer(required=True)
    run_id = fields.String(required=True)
    step = fields.String(required=True)
    params = fields.Dict(required=True)
    state = fields.Dict(required=True)
    inputs = fields.Dict(required=True)
    heartbeat_seconds = fields.Float()
    scheduled_at = Time()
    traceparent = fields.String()
    item = any_json()
    index = fields.Integer()


class Tasks(ApiSchema):
    items = fields.List(fields.Nested(Task), required=True)


class Attempt(ApiSchema):
    attempt_token = text(200, required=True)


class Completion(Attempt):
    # An output and a state of the full size must fit, as they do in the answer to a push.
    extra_body_bytes = MAX_ANSWER_BYTES - MAX_OUTPUT_BYTES

    output = any_json(load_default=None)
    state = fields.Dict(load_default=None)


class TaskCompletion(Completion):
    task_id = text(200, required=True)


class Completions(ApiSchema):
    extra_body_bytes = Completion.extra_body_bytes

    items = fields.List(
        fields.Nested(TaskCompletion), required=True, validate=validate.Length(1, MAX_BATCH)
    )


class TaskError(ApiSchema):
    message = fields.String(load_default="")
    retryable = Flag(load_default=True)
    retry_after_seconds = Seconds(load_default=0, validate=validate.Range(0, 10**9))


class TaskFailure(Attempt):
    error = fields.Nested(TaskError, load_default=None)


class Recorded(ApiSchema):
    status = fields.Constant("ok", required=True)


class CompletionResult(ApiSchema):
    task_id = fields.String(required=True)
    status = choice(("ok", "refused"), required=True)
    error = fields.String()
    message = fields.String()


class CompletionResults(ApiSchema):
    items = fields.List(fields.Nested(CompletionResult), required=True)


class Extended(Recorded):
    expires_at = Time(required=True)


@routes.declare("POST", f"{APP}/tasks/claim", WORK, {200: Tasks}, body=Claim, errors=(429,))
def claim_tasks(app_id: str, body: dict[str, Any]) -> Response:
    """Take tasks of pull steps. Workflows and runs take turns, and old tasks go first."""
    shared, wanted = services(), Wanted(app_id, body["workflow"], body["steps"])
    if shared.settings.no_dispatch:
        wanted = wanted._replace(steps=())
    watcher = shared.waiting_claims
    release_body()  # Or a wait would keep other requests from being parsed.
    with long_poll(body["wait_seconds"]) as poll:
        while True:
            with shared.store.wakeups.watch(topics.PULLS) as announced:
                tasks, next_start = _claim(wanted, body["max"])
            if tasks:
                watcher.look_again()  # There may be more, for the claims that wait.
                break
            if body["wait_seconds"] and (next_start is not None or announced.is_set()):
                # Not at once: a task that is due, and was not taken, is in another's hands.
                gevent.spawn_later(CONTENDED_SECONDS, watcher.look_again)
            with watcher.watching(wanted, poll.woken):
                if not poll.wait():
                    break
    return _hand_over(tasks)


def _claim(wanted: Wanted, limit: int) -> Claimed:
    store, claims = services().store, services().claims
    while True:
        try:
            return write_tracing_faults(store, lambda tx: claims.claim(tx, wanted, limit))
        except TaskFault as fault:
            report_and_postpone(store, fault)


def _hand_over(tasks: list[Started]) -> Response:
    store, engine, claims = services().store, services().engine, services().claims

    def build() -> dict[str, Any]:
        bodies = (task.body or store.read(partial(engine.task_body, task=task)) for task in tasks)
        return {"items": [jsonparts.Part(body) for body in bodies if body]}

    return reply_until_read(build, partial(claims.release, tasks))


@routes.declare("POST", f"{TASK}/complete", WORK, {200: Recorded}, body=Completion, errors=(409,))
def complete_task(app_id: str, task_id: str, body: dict[str, Any]) -> Response:
    """Record a task's output and its patch to the run's state."""
    return _answer(app_id, task_id, body["attempt_token"], Completed(body["output"], body["state"]))


@routes.declare("POST", f"{APP}/tasks/complete", WORK, {200: CompletionResults}, body=Completions)
def complete_tasks(app_id: str, body: dict[str, Any]) -> Response:
    """Complete up to 100 tasks, each with a result of its own."""
    engine, entries = services().engine, body["items"]
    in_lock_order = sorted(enumerate(entries), key=lambda pair: run_of_task(pair[1]["task_id"]))

    results = [Completed(entry["output"], entry["state"]) for entry in entries]
    refusals: dict[int, RequestError | None] = {}

    def record_some(tx: Transaction) -> dict[int, RequestError | None]:
        """Patches to large states can take several turns."""
        done = {}
        for place, entry in in_lock_order[len(refusals) :]:
            task_id, token = entry["task_id"], entry["attempt_token"]
            done[place] = answers.answer(engine, tx, app_id, task_id, token, results[place])
            if tx.turn_ms > LONG_TURN_MS:
                break
        return done

    while len(refusals) < len(entries):
        # Among other operations of a group, its many runs would be locked out of order.
        refusals |= services().store.write(record_some, ALONE)
    items = [_result(entry["task_id"], refusals[place]) for place, entry in enumerate(entries)]
    return reply({"items": items})


@routes.declare("POST", f"{TASK}/fail", WORK, {200: Recorded}, body=TaskFailure, errors=(409,))
def fail_task(app_id: str, task_id: str, body: dict[str, Any]) -> Response:
    """Record a failed attempt. It is retried unless the error says otherwise."""
    error = body["error"] or TaskError().load({})
    failure = Failure("handler_error", shortened(error["message"]) or "the worker gave no message")
    result = Failed(failure, error["retryable"], milliseconds(error["retry_after_seconds"]))
    return _answer(app_id, task_id, body["attempt_token"], result)


@routes.declare("POST", f"{TASK}/heartbeat", WORK, {200: Extended}, body=Attempt, errors=(409,))
def send_heartbeat(app_id: str, task_id: str, body: dict[str, Any]) -> Response:
    """Say that an attempt is still being worked on, and learn whether it is still wanted."""
    engine = services().engine
    expires_at = services().store.write(
        lambda tx: answers.heartbeat(engine, tx, app_id, task_id, body["attempt_token"]),
        by_run(run_of_task(task_id)),
    )
    return reply({"status": "ok", "expiresAt": expires_at})


def _answer(app_id: str, task_id: str, token: str, result: Completed | Failed) -> Response:
    engine = services().engine
    refusal = services().store.write(
        lambda tx: answers.answer(engine, tx, app_id, task_id, token, result),
        by_run(run_of_task(task_id)),
    )
    if refusal:
        raise refusal
    return reply({"status": "ok"})


def _result(task_id: str, refusal: RequestError | None) -> dict[str, str]:
    if refusal is None:
        return {"taskId": task_id, "status": "ok"}
    return {
        "taskId": task_id,
        "status": "refused",
        "error": refusal.code,
        "message": refusal.message,
    }
