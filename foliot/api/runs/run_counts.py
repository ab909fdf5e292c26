"""Runs over time."""

from typing import Any, get_args

from flask import Response
from marshmallow import fields, validate

from foliot.access.permissions import VIEW_RUNS, apps_in_reach
from foliot.api.base.context import caller, reply, services
from foliot.api.base.routes import Routes
from foliot.api.base.schemas import ApiSchema, Time, text
from foliot.common.clock import DAY, SECOND, format_optional_time, format_time
from foliot.common.jsontext import Json
from foliot.store.db.text import escape
from foliot.store.db.transaction import Transaction
from foliot.store.runs.records import RunStatus
from foliot.store.search import run_counts, run_search

routes = Routes("run-counts", __name__)


class CountsQuery(ApiSchema):
    interval_seconds = fields.Integer(load_default=3600, validate=validate.Range(1, DAY // SECOND))
    intervals = fields.Integer(load_default=24, validate=validate.Range(1, 500))
    app_id = text(64, load_default=None)


class Interval(ApiSchema):
    starts_at = Time(required=True)
    running = fields.Integer(required=True)
    completed = fields.Integer(required=True)
    failed = fields.Integer(required=True)
    cancelled = fields.Integer(required=True)


class RunCounts(ApiSchema):
    intervals = fields.List(fields.Nested(Interval), required=True)
    cut_at = Time(required=True, allow_none=True)


@routes.declare("GET", "/runs/counts", VIEW_RUNS, {200: RunCounts}, query=CountsQuery)
def count_runs(query: dict[str, Any]) -> Response:
    """Count the runs that began in each recent interval, by status, over every app in reach."""
    apps, length = apps_in_reach(caller()), query["interval_seconds"] * SECOND

    def read(tx: Transaction) -> dict[str, Json]:
        start = (tx.now // length + 1 - query["intervals"]) * length
        counts = run_counts.count(tx, _chosen(tx, apps, query["app_id"]), start, length)
        intervals = [
            {"startsAt": format_time(start + number * length)}
            | {name: counts.by_interval[number, name] for name in get_args(RunStatus)}
            for number in range(query["intervals"])
        ]
        return {"intervals": intervals, "cutAt": format_optional_time(counts.cut_at)}

    return reply(services().store.read(read))


def _chosen(tx: Transaction, apps: Any, only_app: str | None) -> list[str] | None:
    in_reach = run_search.ids_of(tx, apps)
    if only_app is None:
        return in_reach
    return [escape(only_app)] if in_reach is None or only_app in in_reach else []
