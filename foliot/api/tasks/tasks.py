"""The routes of workers: claiming tasks, and answering claimed or deferred ones."""

from functools import partial
from typing import Any

import gevent
from flask import Response

from foliot.access.permissions import WORK
from foliot.api.base.context import reply, services
from foliot.api.base.memory import release_body, reply_until_read
from foliot.api.base.routes import APP, Routes
from foliot.api.base.waiting import long_poll
from foliot.api.tasks.task_schemas import (
    Attempt,
    CallsRecorded,
    Claim,
    Completion,
    CompletionResults,
    Completions,
    Extended,
    NewCalls,
    Recorded,
    TaskError,
    TaskFailure,
    Tasks,
)
from foliot.common import jsonparts
from foliot.common.clock import milliseconds
from foliot.dispatch.bad_rows import report_and_postpone, write_tracing_faults
from foliot.dispatch.duty import CONTENDED_SECONDS
from foliot.engine import topics
from foliot.engine.rules.attempts import Answer, Failed
from foliot.engine.rules.retries import shortened
from foliot.engine.rules.steps import run_of_task
from foliot.engine.tasks import answers
from foliot.engine.tasks.claims import Claimed, Wanted
from foliot.engine.tasks.visits import TaskFault
from foliot.engine.values.task_body import Started
from foliot.errors import RequestError
from foliot.store.db.transaction import LONG_TURN_MS, Transaction
from foliot.store.db.writer import ALONE, by_run
from foliot.store.runs.records import Failure

routes = Routes("tasks", __name__)

TASK = f"{APP}/tasks/<taskId>"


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

    def build() -> bytes:
        bodies = (task.body or store.read(partial(engine.task_body, task=task)) for task in tasks)
        return jsonparts.encode({"items": [jsonparts.Part(body) for body in bodies if body]})

    return reply_until_read(build, partial(claims.release, tasks))


@routes.declare("POST", f"{TASK}/complete", WORK, {200: Recorded}, body=Completion, errors=(409,))
def complete_task(app_id: str, task_id: str, body: dict[str, Any]) -> Response:
    """Record a task's output and its patch to the run's state, or hand a function back."""
    return _answer(app_id, task_id, body["attempt_token"], body["answer"])


@routes.declare("POST", f"{APP}/tasks/complete", WORK, {200: CompletionResults}, body=Completions)
def complete_tasks(app_id: str, body: dict[str, Any]) -> Response:
    """Complete up to 100 tasks, each with a result of its own."""
    engine, entries = services().engine, body["items"]
    in_lock_order = sorted(enumerate(entries), key=lambda pair: run_of_task(pair[1]["task_id"]))

    results = [entry["answer"] for entry in entries]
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
    message = shortened(error["message"]) or "the worker gave no message"
    call = error["call"] and (error["call"]["name"], error["call"]["n"])
    failure = Failure(
        "handler_error", message, call=call if call and call[0].isprintable() else None
    )
    delay_ms = milliseconds(error["retry_after_seconds"])
    result = Failed(failure, error["retryable"], delay_ms, body["calls"] or ())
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


@routes.declare("POST", f"{TASK}/calls", WORK, {200: CallsRecorded}, body=NewCalls, errors=(409,))
def record_calls(app_id: str, task_id: str, body: dict[str, Any]) -> Response:
    """Record a function's calls, and keep its attempt so that it goes on with no replay."""
    engine, token = services().engine, body["attempt_token"]
    recorded = services().store.write(
        lambda tx: answers.record_calls(engine, tx, app_id, task_id, token, body["calls"]),
        by_run(run_of_task(task_id)),
    )
    if isinstance(recorded, RequestError):
        raise recorded
    return Response(recorded, mimetype="application/json")  # With its links, which `reply` masks.


def _answer(app_id: str, task_id: str, token: str, result: Answer) -> Response:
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
