"""Making, reading, pausing and deleting schedules."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from flask import Response
from marshmallow import fields

from foliot.access.permissions import DEPLOY, VIEW_WORKFLOWS
from foliot.api.base.context import no_content, reply, services
from foliot.api.base.large_pages import Placed, large_page
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import APP, Routes, invalid_input
from foliot.api.base.schemas import ApiSchema, Flag, Time, choice, text
from foliot.common import jsontext
from foliot.common.clock import format_optional_time
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.engine.core import invalid_params
from foliot.engine.schedules import planning
from foliot.engine.schedules.ticks import SkipCause
from foliot.errors import Conflict, NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.db.writer import by_key
from foliot.store.flow import schedules
from foliot.store.models.flow import Schedule as Row
from foliot.workflows.checker.checking import params_problem
from foliot.workflows.loading.checks.schedule import MAX_CRON_LENGTH, schedule_faults
from foliot.workflows.model.schedules import Schedule as Rule

routes = Routes("schedules", __name__)

SCHEDULE = f"{APP}/schedules/<scheduleId>"
MAX_PARAMS_BYTES = 64 * 1024
_ID = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.:@+=-]{0,199}")
_OVERLAPS = ("skip", "allow")
_AT_A_TIME = 50


class NewSchedule(ApiSchema):
    """It needs `workflow` and `cron`, unless it has only `paused`."""

    workflow = text(64)
    cron = text(MAX_CRON_LENGTH)
    timezone = text(100)
    params = fields.Dict()
    overlap = choice(_OVERLAPS)
    paused = Flag()


class Skipping(ApiSchema):
    ticks = fields.Integer(required=True)
    at = Time(required=True)
    cause = choice(get_args(SkipCause), required=True)
    message = fields.String(required=True)


class SkippingSchedule(Skipping):
    id = fields.String(required=True)
    workflow = fields.String(required=True)
    last_run_id = fields.String(required=True, allow_none=True)


class Schedule(ApiSchema):
    id = fields.String(required=True)
    workflow = fields.String(required=True)
    cron = fields.String(required=True)
    timezone = fields.String(required=True)
    params = fields.Dict(required=True)
    overlap = choice(_OVERLAPS, required=True)
    paused = fields.Boolean(required=True)
    next_run_at = Time(required=True, allow_none=True)
    last_run_id = fields.String(required=True, allow_none=True)
    skipped_ticks = fields.Integer(required=True)
    skipping = fields.Nested(Skipping, required=True, allow_none=True)


class SchedulesQuery(PageQuery):
    workflow = text(64, load_default=None)


@routes.declare(
    "PUT", SCHEDULE, DEPLOY, {201: Schedule, 200: Schedule}, body=NewSchedule, errors=(409,)
)
def put_schedule(app_id: str, schedule_id: str, body: dict[str, Any]) -> Response:
    """Make or replace a schedule. With paused alone, pause or resume any."""
    if body.keys() == {"paused"} or schedule_id.startswith(schedules.OF_A_FILE):
        return reply(_pause(app_id, schedule_id, body))
    store, catalog, rule = services().store, services().engine.catalog, _rule(schedule_id, body)
    version = store.read(lambda tx: catalog.latest(tx, app_id, body["workflow"]))
    schema = version.workflow.params_schema
    if schema and (problem := params_problem(schema, jsontext.dump(rule.params))):
        raise invalid_params(version, problem)
    workflow, paused = version.workflow.id, body.get("paused", False)

    def put(tx: Transaction) -> tuple[Json, int]:
        is_new = planning.put(tx, app_id, schedule_id, rule, workflow, version.id, paused=paused)
        return _view(_find(tx, app_id, schedule_id)), 201 if is_new else 200

    return reply(*store.write(put, by_key(schedule_id)))


@routes.declare(
    "GET", f"{APP}/schedules", VIEW_WORKFLOWS, {200: page_of(Schedule)}, query=SchedulesQuery
)
def list_schedules(app_id: str, query: dict[str, Any]) -> Response:
    """List an app's schedules by id, those of workflow files too."""
    page = Page.asked_for(query)

    def read(tx: Transaction) -> Iterator[Placed]:
        after = page.position or ""
        while rows := schedules.page(tx, app_id, query["workflow"], after=after, limit=_AT_A_TIME):
            yield from ((row.id, _view(row)) for row in rows)
            after = rows[-1].id

    return large_page(page, read)


@routes.declare("GET", SCHEDULE, VIEW_WORKFLOWS, {200: Schedule})
def get_schedule(app_id: str, schedule_id: str) -> Response:
    """Read a schedule, with its next tick and the ticks that it skipped."""
    return reply(_view(services().store.read(lambda tx: _find(tx, app_id, schedule_id))))


@routes.declare("DELETE", SCHEDULE, DEPLOY, {204: None}, errors=(409,))
def delete_schedule(app_id: str, schedule_id: str) -> Response:
    """End a schedule. The runs that it has started go on."""

    def delete(tx: Transaction) -> None:
        row = _find(tx, app_id, schedule_id, lock=True)
        if schedule_id.startswith(schedules.OF_A_FILE):
            raise _belongs_to_file(row)
        schedules.remove(tx, app_id, schedule_id)

    services().store.write(delete, by_key(schedule_id))
    return no_content()


def skipping_view(row: Row) -> dict[str, Json]:
    return {
        "ticks": row.skipped_in_a_row,
        "at": format_optional_time(row.skipped_at),
        "cause": row.skip_cause,
        "message": row.skip_message,
    }


def _rule(schedule_id: str, body: dict[str, Any]) -> Rule:
    problems = {name: ["is required"] for name in ("workflow", "cron") if name not in body}
    if not _ID.fullmatch(schedule_id):
        rule = "1 to 200 of A-Z, a-z, 0-9 and _ . : @ + = -, and begin with a letter, digit or _"
        problems["scheduleId"] = [f"must be {rule}"]
    for fault in schedule_faults(body):
        problems.setdefault(str(fault.location[-1]), []).append(fault.unplaced_text)
    if len(jsontext.dump(body.get("params")).encode()) > MAX_PARAMS_BYTES:
        problems["params"] = [f"may be {MAX_PARAMS_BYTES // 1024} KiB at most"]
    if problems:
        raise invalid_input(problems)
    return Rule(**{name: body[name] for name in Rule.__dataclass_fields__ if name in body})


def _pause(app_id: str, schedule_id: str, body: dict[str, Any]) -> Json:
    def pause(tx: Transaction) -> Json:
        row = _find(tx, app_id, schedule_id, lock=True)
        # What was read may be sent back, as long as only `paused` differs.
        shown = _view(row)
        if any(shown[name] != value for name, value in body.items() if name != "paused"):
            raise _belongs_to_file(row)
        planning.set_paused(tx, row, paused=body.get("paused", False))
        return _view(_find(tx, app_id, schedule_id))

    return services().store.write(pause, by_key(schedule_id))


def _find(tx: Transaction, app_id: str, schedule_id: str, *, lock: bool = False) -> Row:
    row = schedules.get(tx, app_id, schedule_id, lock=lock)
    if row is None:
        problem = f"This app has no schedule {quoted(schedule_id)}."
        raise NotFound(problem, code="schedule_not_found")
    return row


def _belongs_to_file(row: Row) -> Conflict:
    return Conflict(
        f"This schedule is part of the workflow '{row.workflow}', and can only be paused here. "
        "To change or end it, register a new version.",
        code="schedule_in_file",
    )


def _view(row: Row) -> dict[str, Json]:
    return {
        "id": row.id,
        "workflow": row.workflow,
        "cron": row.cron,
        "timezone": row.timezone,
        "params": jsontext.load(row.params),
        "overlap": row.overlap,
        "paused": row.paused,
        "nextRunAt": format_optional_time(row.next_at),
        "lastRunId": row.last_run,
        "skippedTicks": row.skipped_ticks,
        "skipping": skipping_view(row) if row.skipped_at else None,
    }
