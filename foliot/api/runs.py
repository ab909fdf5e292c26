"""Starting, finding and reading runs."""

from collections.abc import Iterator
from typing import Any

from flask import Response
from marshmallow import fields, validate

from foliot.access.permissions import OPERATE, VIEW, apps_in_reach
from foliot.api.context import caller, reply, services
from foliot.api.paging import Page, PageQuery, page_of
from foliot.api.routes import APP, RUN, Routes
from foliot.api.run_schemas import Event, Filters, Item, ItemFilter, Run, run_filter
from foliot.api.schemas import MAX_WAIT_SECONDS, ApiSchema, idempotency_key, text
from foliot.api.waiting import long_poll
from foliot.engine import topics, views
from foliot.engine.core import no_such_run, prepare_run
from foliot.errors import Invalid
from foliot.jsontext import Json
from foliot.store import history, run_search, runs
from foliot.store.records import RunRecord
from foliot.store.transaction import Transaction
from foliot.store.wakeups import POLL_SECONDS
from foliot.store.writer import UNORDERED, by_key

routes = Routes("runs", __name__)

_PAGE_CHARACTERS = 8 * 1024 * 1024
_EVENTS_AT_A_TIME = 64


class NewRun(ApiSchema):
    workflow = text(64, required=True)
    params = fields.Dict(load_default=None)
    idempotency_key = idempotency_key()


class RunsQuery(Filters, PageQuery):
    pass


class ItemsQuery(ItemFilter, PageQuery):
    pass


class WaitQuery(ApiSchema):
    wait_seconds = fields.Float(load_default=0, validate=validate.Range(0, MAX_WAIT_SECONDS))


@routes.declare("POST", f"{APP}/runs", OPERATE, {201: Run, 200: Run}, body=NewRun)
def start_run(app_id: str, body: dict[str, Any]) -> Response:
    """Start a run, or return the one that has the idempotency key."""
    store, engine, key = services().store, services().engine, body["idempotency_key"]
    version = store.read(lambda tx: engine.catalog.latest(tx, app_id, body["workflow"]))
    try:
        new = prepare_run(version, body["params"] or {}, key, caller().actor)
    except Invalid:
        # A retry must find its run, even if the schema has changed since the first try.
        holder = key and store.read(
            lambda tx: runs.with_idempotency_key(tx, app_id, body["workflow"], key)
        )
        if not holder:
            raise
        return get_run(app_id, holder.uuid, {"wait_seconds": 0})

    def start(tx: Transaction) -> tuple[dict[str, Json], bool]:
        record, is_new = engine.start(tx, new)
        return views.run_view(tx, engine.catalog, record), is_new

    view, is_new = store.write(start, by_key(key) if key else UNORDERED)
    return reply(view, 201 if is_new else 200)


@routes.declare("GET", f"{APP}/runs", VIEW, {200: page_of(Run)}, query=RunsQuery)
def list_runs(app_id: str, query: dict[str, Any]) -> Response:
    """List an app's runs, newest first."""
    return _search(app_id, query)


@routes.declare("GET", "/runs", VIEW, {200: page_of(Run)}, query=RunsQuery)
def list_all_runs(query: dict[str, Any]) -> Response:
    """List the runs of every app in reach, newest first."""
    return _search(apps_in_reach(caller()), query)


@routes.declare("GET", RUN, VIEW, {200: Run}, query=WaitQuery, errors=(429,))
def get_run(app_id: str, run_id: str, query: dict[str, Any]) -> Response:
    """Read a run. With waitSeconds, answer as soon as it has ended."""
    store, catalog = services().store, services().engine.catalog

    def if_ended(tx: Transaction) -> tuple[Json, float | None]:
        record = find_run(tx, app_id, run_id)
        if record.status == "running":
            return None, POLL_SECONDS
        return views.run_view(tx, catalog, record), None

    seconds, topic = query["wait_seconds"], topics.run_ended(run_id)
    ended = seconds and long_poll(app_id, topic, seconds, lambda: store.read(if_ended))
    return reply(
        ended or store.read(lambda tx: views.run_view(tx, catalog, find_run(tx, app_id, run_id)))
    )


@routes.declare("GET", f"{RUN}/history", VIEW, {200: page_of(Event)}, query=PageQuery)
def get_history(app_id: str, run_id: str, query: dict[str, Any]) -> Response:
    """List what happened to a run, oldest first."""
    page = Page.asked_for(query)

    def read(tx: Transaction) -> tuple[list[Any], list[Json]]:
        row_id, after = find_run(tx, app_id, run_id).id, page.position or 0
        items: list[Json] = []
        events, characters = [], 0
        for event in _events_after(tx, row_id, after):
            events.append(event)
            if len(items) == page.limit or characters > _PAGE_CHARACTERS:
                break
            items.append(views.event_view(event))
            characters += len(event.detail or "")
        return events, items

    events, items = services().store.read(read)
    return page.reply(events, lambda event: event.number, items)


@routes.declare("GET", f"{RUN}/steps/<step>/items", VIEW, {200: page_of(Item)}, query=ItemsQuery)
def list_items(app_id: str, run_id: str, step: str, query: dict[str, Any]) -> Response:
    """List the items of a for_each step, in order."""
    page, catalog = Page.asked_for(query), services().engine.catalog
    after = -1 if page.position is None else page.position

    def read(tx: Transaction) -> list[Json]:
        record = find_run(tx, app_id, run_id)
        return list(
            views.item_views(
                tx, catalog, record, step, query["status"], after=after, limit=page.fetch
            )
        )

    items = services().store.read(read)
    return page.reply(items, lambda item: item["index"], items)


def find_run(tx: Transaction, app_id: str, run_uuid: str) -> RunRecord:
    run_id = runs.find_id(tx, app_id, run_uuid)
    record = runs.get(tx, run_id) if run_id else None
    if record is None:
        raise no_such_run()
    return record


def _events_after(tx: Transaction, row_id: int, after: int) -> Iterator[Any]:
    """A few at a time, since an edit of the state keeps its whole patch."""
    while True:
        part = history.page(tx, row_id, after=after, limit=_EVENTS_AT_A_TIME)
        yield from part
        if len(part) < _EVENTS_AT_A_TIME:
            return
        after = part[-1].number


def _search(apps: Any, query: dict[str, Any]) -> Response:
    page, wanted, catalog = Page.asked_for(query), run_filter(query), services().engine.catalog

    def read(tx: Transaction) -> tuple[list[Any], list[Json]]:
        rows = run_search.search(tx, apps, wanted, before=page.position, limit=page.fetch)
        items, characters = [], 0
        for row in rows[: page.limit]:
            record = runs.get(tx, row.id)
            assert record is not None, "one snapshot"
            view, size = views.sized_run_view(tx, catalog, record)
            items.append(view)
            characters += size
            if characters > _PAGE_CHARACTERS:
                break
        return rows, items

    rows, items = services().store.read(read)
    return page.reply(rows, lambda row: [row.created_at, row.id], items)
