"""Starting, finding and reading runs."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from flask import Response, request
from marshmallow import fields, validate
from webargs.fields import DelimitedList

from foliot.access.permissions import START, VIEW_RUNS, apps_in_reach
from foliot.api.base.context import caller, reply_text, services
from foliot.api.base.memory import large_reply, release_body
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import APP, RUN, Routes
from foliot.api.base.schemas import (
    LARGEST_NUMBER,
    MAX_WAIT_SECONDS,
    ApiSchema,
    idempotency_key,
    text,
)
from foliot.api.base.waiting import TooManyPolls, long_poll
from foliot.api.runs.run_schemas import (
    Call,
    Event,
    Filters,
    Item,
    ItemFilter,
    Output,
    Run,
    run_filter,
)
from foliot.common import jsonparts, traces
from foliot.common.jsontext import Json
from foliot.engine import topics, views
from foliot.engine.core import no_such_run, prepare_run
from foliot.errors import Invalid
from foliot.store.db.transaction import Transaction
from foliot.store.db.writer import UNORDERED, by_key
from foliot.store.runs import runs
from foliot.store.runs.records import RunRecord
from foliot.store.search import history_search, run_search
from foliot.store.search.history_search import EventFilter

routes = Routes("runs", __name__)


class NewRun(ApiSchema):
    workflow = text(64, required=True)
    params = fields.Dict(load_default=None)
    idempotency_key = idempotency_key()


class RunsQuery(Filters, PageQuery):
    id = DelimitedList(text(64), validate=validate.Length(1, 100))


class ItemsQuery(ItemFilter, PageQuery):
    pass


class HistoryQuery(PageQuery):
    type = DelimitedList(text(64), validate=validate.Length(max=50))
    step = text(64)
    has_actor = fields.Boolean()


class CallsQuery(PageQuery):
    after = fields.Integer(load_default=0, validate=validate.Range(0, LARGEST_NUMBER))
    index = fields.Integer(load_default=None, validate=validate.Range(0, LARGEST_NUMBER))


class WaitQuery(ApiSchema):
    wait_seconds = fields.Float(load_default=0, validate=validate.Range(0, MAX_WAIT_SECONDS))


@routes.declare("POST", f"{APP}/runs", START, {201: Run, 200: Run}, body=NewRun, query=WaitQuery)
def start_run(app_id: str, body: dict[str, Any], query: dict[str, Any]) -> Response:
    """Start a run, or return the one that has the idempotency key. It can wait for the end."""
    store, engine, key = services().store, services().engine, body["idempotency_key"]
    version = store.read(lambda tx: engine.catalog.latest(tx, app_id, body["workflow"]))
    try:
        trace = request.headers.get(traces.HEADER)
        new = prepare_run(version, body["params"] or {}, key, caller().actor, traceparent=trace)
    except Invalid:
        # A retry must find its run, even if the schema has changed since the first try.
        holder = key and store.read(
            lambda tx: runs.with_idempotency_key(tx, app_id, body["workflow"], key)
        )
        if not holder:
            raise
        return get_run(app_id, holder.uuid, query)

    def start(tx: Transaction) -> bytes | tuple[str, bool]:
        """The view of a new run, which is no larger than its request; or else a run to read."""
        record, is_new = engine.start(tx, new)
        if is_new and not query["wait_seconds"]:
            return jsonparts.encode(views.run_view(tx, engine.catalog, record))
        return record.uuid, is_new

    started = store.write(start, by_key(key) if key else UNORDERED)
    if isinstance(started, bytes):
        return reply_text(started, 201)
    run_id, is_new = started
    release_body()  # Or a wait would keep other requests from being parsed.
    try:
        response = get_run(app_id, run_id, query)
    except TooManyPolls:  # The run has started, and a refusal would say that it had not.
        response = get_run(app_id, run_id, {"wait_seconds": 0})
    response.status_code = 201 if is_new else 200
    return response


@routes.declare("GET", f"{APP}/runs", VIEW_RUNS, {200: page_of(Run)}, query=RunsQuery)
def list_runs(app_id: str, query: dict[str, Any]) -> Response:
    """List an app's runs, newest first."""
    return _search(app_id, query)


@routes.declare("GET", "/runs", VIEW_RUNS, {200: page_of(Run)}, query=RunsQuery)
def list_all_runs(query: dict[str, Any]) -> Response:
    """List the runs of every app in reach, newest first."""
    return _search(apps_in_reach(caller()), query)


@routes.declare("GET", RUN, VIEW_RUNS, {200: Run}, query=WaitQuery, errors=(429,))
def get_run(app_id: str, run_id: str, query: dict[str, Any]) -> Response:
    """Read a run. With waitSeconds, answer as soon as it has ended."""
    store, catalog = services().store, services().engine.catalog
    if query["wait_seconds"]:
        _await_end(app_id, run_id, query["wait_seconds"])
    return large_reply(
        lambda: store.read(lambda tx: views.run_view(tx, catalog, find_run(tx, app_id, run_id)))
    )


@routes.declare("GET", f"{RUN}/steps/<step>/output", VIEW_RUNS, {200: Output})
def get_step_output(app_id: str, run_id: str, step: str) -> Response:
    """Read one step's output, such as one that its run's view had no room for."""
    store, catalog = services().store, services().engine.catalog

    def read(tx: Transaction) -> Json:
        return views.output_view(tx, catalog, find_run(tx, app_id, run_id), step)

    return large_reply(lambda: store.read(read))


@routes.declare("GET", f"{RUN}/history", VIEW_RUNS, {200: page_of(Event)}, query=HistoryQuery)
def get_history(app_id: str, run_id: str, query: dict[str, Any]) -> Response:
    """List what happened to a run, oldest first."""
    page = Page.asked_for(query)
    wanted = EventFilter(**{k: query[k] for k in EventFilter.__dataclass_fields__ if k in query})

    def read(tx: Transaction) -> tuple[list[Json], list[Json]]:
        events = history_search.events(
            tx, find_run(tx, app_id, run_id).id, wanted, page.position or 0
        )
        return _with_next(page, ((views.event_view(e), len(e.detail or "")) for e in events))

    return _large_page(page, read, lambda event: event["number"])


@routes.declare(
    "GET", f"{RUN}/steps/<step>/items", VIEW_RUNS, {200: page_of(Item)}, query=ItemsQuery
)
def list_items(app_id: str, run_id: str, step: str, query: dict[str, Any]) -> Response:
    """List the items of a for_each step, in order."""
    page, catalog = Page.asked_for(query), services().engine.catalog
    after = -1 if page.position is None else page.position

    def read(tx: Transaction) -> tuple[list[Json], list[Json]]:
        record, status = find_run(tx, app_id, run_id), query["status"]
        items = views.item_views(tx, catalog, record, step, status, after=after, limit=page.fetch)
        return _with_next(page, items)

    return _large_page(page, read, lambda item: item["index"])


@routes.declare(
    "GET", f"{RUN}/steps/<step>/calls", VIEW_RUNS, {200: page_of(Call)}, query=CallsQuery
)
def list_calls(app_id: str, run_id: str, step: str, query: dict[str, Any]) -> Response:
    """List the calls of a step or of one of its items, in the order of their first recording."""
    page, catalog = Page.asked_for(query), services().engine.catalog

    def read(tx: Transaction) -> tuple[list[Json], list[Json]]:
        record, after = find_run(tx, app_id, run_id), page.position or query["after"]
        calls = views.call_views(
            tx, catalog, record, step, query["index"], after=after, limit=page.fetch
        )
        return _with_next(page, calls)

    return _large_page(page, read, lambda call: call["number"])


def _await_end(app_id: str, run_id: str, seconds: float) -> None:
    shared, find = services(), partial(find_run, app_id=app_id, run_uuid=run_id)
    with long_poll(seconds, topics.run_ended(run_id)) as poll:
        record = shared.store.look_up(find)
        with shared.awaited_runs.watching(record.id, record.uuid):
            while record.status == "running" and poll.wait():
                record = shared.store.look_up(find)


def _with_next(page: Page, sized: Iterator[tuple[Json, int]]) -> tuple[list[Json], list[Json]]:
    """A page's items with the one after them, if there is one, and then without it."""
    items = page.fill(sized)
    return items + [item for item, _ in islice(sized, 1)], items


def _large_page(
    page: Page,
    read: Callable[[Transaction], tuple[list[Any], list[Json]]],
    position_of: Callable[[Any], Json],
) -> Response:
    def build() -> Json:
        rows, items = services().store.read(read)
        return page.of(rows, position_of, items)

    return large_reply(build)


def find_run(tx: Transaction, app_id: str, run_uuid: str) -> RunRecord:
    run_id = runs.find_id(tx, app_id, run_uuid)
    record = runs.get(tx, run_id) if run_id else None
    if record is None:
        raise no_such_run()
    return record


def _search(apps: Any, query: dict[str, Any]) -> Response:
    page, wanted, catalog = Page.asked_for(query), run_filter(query), services().engine.catalog

    def read(tx: Transaction) -> tuple[list[Any], list[Json]]:
        rows = run_search.search(tx, apps, wanted, before=page.position, limit=page.fetch)
        records = filter(None, (runs.get(tx, row.id) for row in rows))
        return rows, page.fill(views.sized_run_view(tx, catalog, record) for record in records)

    return _large_page(page, read, lambda row: [row.created_at, row.id])
