"""A workflow's concurrency queues and limits, key by key, with who waits for each."""

from collections.abc import Iterator
from typing import Any

from flask import Response
from marshmallow import fields

from foliot.access.permissions import VIEW
from foliot.api.base.context import services
from foliot.api.base.large_pages import Placed, large_page
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import APP, Routes
from foliot.api.base.schemas import ApiSchema, Time, choice
from foliot.common.clock import format_time
from foliot.common.jsontext import Json
from foliot.engine.catalog import Version, group_id
from foliot.store.db.transaction import Transaction
from foliot.store.flow import concurrency, limits, usage
from foliot.store.runs.records import WHOLE_STEP
from foliot.workflows.model.keys import Key
from foliot.workflows.model.workflow import Limit

routes = Routes("limits", __name__)

_QUEUES = ""
"""A cursor names a limit's group. This stands for the concurrency queues, which come first."""


class Waiter(ApiSchema):
    run_id = fields.String(required=True)
    workflow = fields.String(required=True)
    step = fields.String(required=True, allow_none=True)
    index = fields.Integer(required=True, allow_none=True)
    since = Time(required=True)


class LimitInUse(ApiSchema):
    kind = choice(("concurrency", "limit"), required=True)
    name = fields.String(required=True, allow_none=True)
    steps = fields.List(fields.String(), required=True)
    key_paths = fields.List(fields.String(), required=True)
    key = fields.String(required=True, allow_none=True)
    concurrency = fields.Integer(required=True, allow_none=True)
    per_second = fields.Float(required=True, allow_none=True)
    running = fields.Integer(required=True)
    waiting = fields.Integer(required=True)
    held_until = Time(required=True, allow_none=True)
    next = fields.List(fields.Nested(Waiter), required=True)


class LimitsQuery(PageQuery):
    key = fields.String(load_default=None)


@routes.declare(
    "GET",
    f"{APP}/workflows/<workflowId>/limits",
    VIEW,
    {200: page_of(LimitInUse)},
    query=LimitsQuery,
)
def list_limits(app_id: str, workflow_id: str, query: dict[str, Any]) -> Response:
    """List a workflow's concurrency queues and limits by key, with who waits for each."""
    page, catalog, key = Page.asked_for(query), services().engine.catalog, query["key"]
    at_group, after = page.position or (_QUEUES, "")

    def read(tx: Transaction) -> Iterator[Placed]:
        version = catalog.latest(tx, app_id, workflow_id)
        if at_group == _QUEUES:
            yield from _queues(tx, version, key, after, page.fetch)
        by_group = {group_id(app_id, limit): limit for limit in version.workflow.limits}
        for group in sorted(group for group in by_group if group >= at_group):
            start = after if group == at_group else ""
            yield from _limit(tx, version, by_group[group], key, start, page.fetch)

    return large_page(page, read)


def _queues(
    tx: Transaction, version: Version, key: str | None, after: str, most: int
) -> Iterator[Placed]:
    app_id, workflow, rule = version.app_id, version.workflow.id, version.workflow.concurrency
    if rule is None:
        return
    if key is None:
        queues = usage.queues_in_use(tx, app_id, workflow, after, most)
    else:
        queues = [] if after or not rule.key else [concurrency.queue_of(app_id, workflow, key)]
    about: dict[str, Json] = {"kind": "concurrency", "name": None, "steps": [], "heldUntil": None}
    numbers = {"concurrency": rule.limit, "perSecond": None}
    for queue in queues:
        stored_key, used = usage.of_queue(tx, queue)
        yield (_QUEUES, queue), about | numbers | _use(rule.key, key or stored_key, used)


def _limit(
    tx: Transaction, version: Version, limit: Limit, key: str | None, after: str, most: int
) -> Iterator[Placed]:
    app_id, group = version.app_id, group_id(version.app_id, limit)
    if limit.key and key is None:
        limit_ids = usage.keys_in_use(tx, group, after, most)
    else:
        is_wanted = not after and (limit.key or key is None)
        limit_ids = [limits.id_of(app_id, limit.name, key)] if is_wanted else []
    specs = version.workflow.steps.values()
    about = {
        "kind": "limit",
        "name": limit.name,
        "steps": [s.name for s in specs if s.limit and group_id(app_id, s.limit) == group],
        "concurrency": limit.concurrency,
        "perSecond": limit.per_second,
    }
    for limit_id, state in limits.states(tx, limit_ids).items():
        used = usage.of_limit(tx, app_id, limit_id, state.in_use)
        held = {"heldUntil": format_time(state.held_until) if state.held_until > tx.now else None}
        yield (group, limit_id), about | held | _use(limit.key, limits.key_of(limit_id), used)


def _use(paths: Key | None, key: str | None, used: usage.Usage) -> dict[str, Json]:
    return {
        "keyPaths": [path.text for path in paths.paths] if paths else [],
        "key": key or None,
        "running": used.running,
        "waiting": used.waiting,
        "next": [
            {
                "runId": waiter.run_uuid,
                "workflow": waiter.workflow,
                "step": waiter.step,
                "index": None if waiter.item == WHOLE_STEP else waiter.item,
                "since": format_time(waiter.since),
            }
            for waiter in used.first
        ],
    }
