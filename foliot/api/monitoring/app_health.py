"""Whether an app's work is moving, and what is failing."""

from flask import Response
from marshmallow import fields

from foliot.access.permissions import VIEW
from foliot.api.base.context import caller, services
from foliot.api.base.memory import large_reply
from foliot.api.base.routes import APP, Routes
from foliot.api.base.schemas import ApiSchema, Time, choice
from foliot.api.workflows.schedules import SkippingSchedule, skipping_view
from foliot.common.clock import format_optional_time, format_time
from foliot.common.jsontext import Json
from foliot.store.db.transaction import Transaction
from foliot.store.flow import pauses, schedules
from foliot.store.models.workflows import Pause
from foliot.store.search import app_health, failure_groups
from foliot.store.search.app_health import Due
from foliot.store.search.failure_groups import Counted, Group
from foliot.store.tenants import apps

routes = Routes("app-health", __name__)

_REASONS = ("queued", "worker", "paused")
_MOST_PAUSES = 1000
_MOST_SCHEDULES = 100
_MOST_WAITS = 10
_REMEDY = (
    "Give the app a public address, or ask whoever runs the server to allow this one in "
    "FOLIOT_HANDLER_ALLOW_CIDRS."
)


class Backlog(ApiSchema):
    total = fields.Integer(required=True)
    queued = fields.Integer(required=True)
    worker = fields.Integer(required=True)
    paused = fields.Integer(required=True)


class DueTask(ApiSchema):
    run_id = fields.String(required=True)
    workflow = fields.String(required=True)
    step = fields.String(required=True)
    reason = choice(_REASONS, required=True)
    due_at = Time(required=True)


class LastPush(ApiSchema):
    at = Time(required=True)
    outcome = choice(("succeeded", "failed"), required=True)
    error_class = fields.String(required=True, allow_none=True)
    status = fields.Integer(required=True, allow_none=True)


class PausedStep(ApiSchema):
    workflow = fields.String(required=True)
    step = fields.String(required=True)
    actor = fields.String(required=True)
    reason = fields.String(required=True, allow_none=True)
    at = Time(required=True)
    backlog = fields.Integer(required=True)


class FailureFilter(ApiSchema):
    workflow = fields.String(required=True)
    failure = fields.String(required=True)


class CountedFailure(ApiSchema):
    count = fields.Integer(required=True)
    failed = fields.Integer(required=True)
    retrying = fields.Integer(required=True)
    message = fields.String(required=True)
    run_id = fields.String(required=True)
    filter = fields.Nested(FailureFilter, required=True)


class GroupedFailure(CountedFailure):
    workflow = fields.String(required=True)
    step = fields.String(required=True, allow_none=True)
    error_class = fields.String(required=True, data_key="class")
    messages = fields.List(fields.Nested(CountedFailure), required=True)
    more_messages = fields.Boolean(required=True)


class SignalWait(ApiSchema):
    run_id = fields.String(required=True)
    until = Time(required=True, allow_none=True)


class SignalWaits(ApiSchema):
    runs = fields.Integer(required=True)
    nearest = fields.List(fields.Nested(SignalWait), required=True)


class AppHealth(ApiSchema):
    handler_problem = fields.String(required=True, allow_none=True)
    signal_waits = fields.Nested(SignalWaits, required=True)
    running = fields.Integer(required=True)
    stuck = fields.Integer(required=True)
    backlog = fields.Nested(Backlog, required=True)
    oldest_due_task = fields.Nested(DueTask, required=True, allow_none=True)
    last_push = fields.Nested(LastPush, required=True, allow_none=True)
    pauses = fields.List(fields.Nested(PausedStep), required=True)
    more_pauses = fields.Boolean(required=True)
    failures = fields.List(fields.Nested(GroupedFailure), required=True)
    more_failures = fields.Boolean(required=True)
    skipping_schedules = fields.List(fields.Nested(SkippingSchedule), required=True)
    more_skipping_schedules = fields.Boolean(required=True)


@routes.declare("GET", f"{APP}/health", VIEW, {200: AppHealth})
def get_app_health(app_id: str) -> Response:
    """Read an app's backlog, pauses and grouped failures."""
    store = services().store

    def build() -> Json:
        health, url = store.read(lambda tx: (_health(tx, app_id), apps.handler(tx, app_id).url))
        return health | {"handlerProblem": url and _handler_problem(url, health["lastPush"])}

    return large_reply(build)


def _handler_problem(url: str, last_push: Json) -> str | None:
    """Only an operator is told the reason and the setting, which speak of the server's network."""
    if foreseen := services().guard.foresee(url):
        is_operator = caller().kind == "operator_token"
        return foreseen if is_operator else f"This server may not push to the handler. {_REMEDY}"
    # A name is judged only when it is looked up for a push.
    if last_push and last_push["errorClass"] == "blocked_address":
        return f"The last push was refused for the address that it led to. {_REMEDY}"
    return None


def _health(tx: Transaction, app_id: str) -> dict[str, Json]:
    due = app_health.backlog(tx, app_id)
    backlog = {reason: sum(d.tasks for d in due if d.reason == reason) for reason in _REASONS}
    groups, has_more = failure_groups.of_app(tx, app_id)
    paused = pauses.of_app(tx, app_id)
    waiting, nearest = app_health.signal_waits(tx, app_id, _MOST_WAITS)
    skipping = schedules.skipping(tx, app_id, _MOST_SCHEDULES + 1)
    return {
        "running": app_health.count_running(tx, app_id),
        "stuck": app_health.count_stuck(tx, app_id),
        "backlog": {"total": sum(backlog.values()), **backlog},
        "oldestDueTask": _due_task(tx, app_id, min(due)) if due else None,
        "lastPush": _last_push(tx, app_id),
        "pauses": _pauses(paused[:_MOST_PAUSES], due),
        "morePauses": len(paused) > _MOST_PAUSES,
        "failures": [_failure(group) for group in groups],
        "moreFailures": has_more,
        "signalWaits": {
            "runs": waiting,
            "nearest": [{"runId": run, "until": format_optional_time(at)} for run, at in nearest],
        },
        "skippingSchedules": [
            {"id": row.id, "workflow": row.workflow, "lastRunId": row.last_run} | skipping_view(row)
            for row in skipping[:_MOST_SCHEDULES]
        ],
        "moreSkippingSchedules": len(skipping) > _MOST_SCHEDULES,
    }


def _due_task(tx: Transaction, app_id: str, due: Due) -> Json:
    return {
        "runId": app_health.first_run_of(tx, app_id, due),
        "workflow": due.workflow,
        "step": due.step,
        "reason": due.reason,
        "dueAt": format_time(due.since),
    }


def _last_push(tx: Transaction, app_id: str) -> Json:
    push = app_health.last_push(tx, app_id)
    if push is None:
        return None
    return {
        "at": format_time(push.at),
        "outcome": "failed" if push.error_class else "succeeded",
        "errorClass": push.error_class,
        "status": push.status,
    }


def _pauses(paused: list[Pause], due: list[Due]) -> Json:
    held = {(d.workflow, d.step): d.tasks for d in due if d.reason == "paused"}
    return [
        {
            "workflow": pause.workflow,
            "step": pause.step,
            "actor": pause.actor,
            "reason": pause.reason,
            "at": format_time(pause.at),
            "backlog": held.get((pause.workflow, pause.step), 0),
        }
        for pause in paused
    ]


def _failure(group: Group) -> Json:
    return {
        "workflow": group.workflow,
        "step": group.key.step,
        "class": group.key.error_class,
        **_counted(group),
        "messages": [_counted(cause) for cause in group.causes],
        "moreMessages": group.has_more_causes,
    }


def _counted(counted: Counted) -> dict[str, Json]:
    return {
        "count": counted.failed + counted.retrying,
        "failed": counted.failed,
        "retrying": counted.retrying,
        "message": counted.message,
        "runId": counted.run_uuid,
        "filter": {"workflow": counted.workflow, "failure": counted.key.text},
    }
