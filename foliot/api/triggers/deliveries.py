"""Reading the delivery log, replaying from it, and erasing from it."""

import base64
from collections.abc import Iterator
from typing import Any

from flask import Response
from marshmallow import fields, validate

from foliot.access.permissions import OPERATE, VIEW, apps_in_reach
from foliot.api.base.context import caller, no_content, reply, services
from foliot.api.base.large_pages import Placed, large_page
from foliot.api.base.memory import large_reply
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import APP, Routes
from foliot.api.base.schemas import ApiSchema, Time, text
from foliot.api.runs.repair_schemas import NoArguments
from foliot.common import jsontext
from foliot.common.clock import format_time
from foliot.common.jsontext import Json
from foliot.errors import NotFound
from foliot.store.db.text import unescape
from foliot.store.db.transaction import Transaction
from foliot.store.models.triggers import OUTCOMES, DeliveryEntry
from foliot.store.search.run_search import ids_of
from foliot.store.triggers import deliveries, delivery_search
from foliot.store.triggers.delivery_search import DeliveryFilter
from foliot.triggers.replay import replay
from foliot.web.addresses import ALL_DELIVERIES

routes = Routes("deliveries", __name__)

DELIVERIES = f"{APP}/deliveries"
DELIVERY = f"{DELIVERIES}/<deliveryId>"


class Replay(ApiSchema):
    id = fields.String(required=True)
    at = Time(required=True)
    outcome = fields.String(required=True, validate=validate.OneOf(OUTCOMES))
    run_id = fields.String(required=True, allow_none=True)


class FollowUp(ApiSchema):
    runs = fields.Integer(required=True)
    skipped = fields.Integer(required=True)
    bulk_job_id = fields.String(required=True, allow_none=True)


class DeliverySummary(ApiSchema):
    id = fields.String(required=True)
    app_id = fields.String(required=True)
    workflow = fields.String(required=True)
    outcome = fields.String(required=True, validate=validate.OneOf(OUTCOMES))
    reason = fields.String(required=True, allow_none=True)
    run_id = fields.String(required=True, allow_none=True)
    at = Time(required=True)
    replayable = fields.Boolean(required=True)
    path = fields.String(required=True, allow_none=True)
    version = fields.Integer(required=True, allow_none=True)
    replay_of = fields.String(required=True, allow_none=True)
    actor = fields.String(required=True, allow_none=True)
    event_id = fields.String(required=True, allow_none=True)
    follow_up = fields.Nested(FollowUp, required=True, allow_none=True)
    replays = fields.List(fields.Nested(Replay), required=True)


class WorkflowResult(ApiSchema):
    id = fields.String(required=True)
    workflow = fields.String(required=True)
    outcome = fields.String(required=True, validate=validate.OneOf(OUTCOMES))
    reason = fields.String(required=True, allow_none=True)
    run_id = fields.String(required=True, allow_none=True)


class Delivery(DeliverySummary):
    event_took_effect = fields.Boolean(required=True)
    results = fields.List(fields.Nested(WorkflowResult), required=True)
    headers = fields.Dict(fields.String(), fields.String(), required=True, allow_none=True)
    claims = fields.Dict(required=True, allow_none=True)
    body = fields.String(required=True, allow_none=True)
    body_encoding = fields.String(required=True, allow_none=True)


class DeliveriesQuery(PageQuery):
    workflow = text(64)
    outcome = fields.String(validate=validate.OneOf(OUTCOMES))
    run_uuid = text(64, data_key="runId")
    event_id = fields.String(validate=validate.Length(min=1))
    replay_of = text(64)


@routes.declare("GET", DELIVERIES, VIEW, {200: page_of(DeliverySummary)}, query=DeliveriesQuery)
def list_deliveries(app_id: str, query: dict[str, Any]) -> Response:
    """List what came to an app's triggers and what became of it, newest first."""
    return _list(app_id, query)


@routes.declare("GET", ALL_DELIVERIES, VIEW, {200: page_of(DeliverySummary)}, query=DeliveriesQuery)
def list_all_deliveries(query: dict[str, Any]) -> Response:
    """List the deliveries of every app in reach, newest first."""
    return _list(apps_in_reach(caller()), query)


@routes.declare("GET", DELIVERY, VIEW, {200: Delivery})
def get_delivery(app_id: str, delivery_id: str) -> Response:
    """Read a delivery, with its headers and body if it was verified."""

    def with_its_relatives(tx: Transaction, entry: DeliveryEntry) -> dict[str, Json]:
        [replays] = delivery_search.replays_of(tx, [entry])
        return _summary(entry, replays) | {
            "eventTookEffect": delivery_search.event_took_effect(tx, entry),
            "results": list(map(_result, delivery_search.siblings(tx, entry))),
        }

    def build() -> Json:
        entry = _get(app_id, delivery_id)
        body, encoding = (None, None) if entry.body is None else _as_text(bytes(entry.body))
        return services().store.read(lambda tx: with_its_relatives(tx, entry)) | {
            "headers": entry.headers and jsontext.load(entry.headers),
            "claims": jsontext.load(entry.claims or "null"),
            "body": body,
            "bodyEncoding": encoding,
        }

    return large_reply(build)


# The empty schema refuses a body, so that one which asks for a dry run cannot erase.
@routes.declare("DELETE", DELIVERY, OPERATE, {204: None}, body=NoArguments)
def delete_delivery(app_id: str, delivery_id: str, body: dict[str, Any]) -> Response:
    """Erase one entry of the delivery log, with its headers and body."""
    if not services().store.write(lambda tx: deliveries.erase(tx, app_id, delivery_id)):
        raise _no_such_delivery()
    return no_content()


@routes.declare("POST", f"{DELIVERY}/replay", OPERATE, {200: DeliverySummary}, errors=(409,))
def replay_delivery(app_id: str, delivery_id: str) -> Response:
    """Put a verified delivery through today's filter, duplicate check and schema."""
    shared, entry = services(), _get(app_id, delivery_id)
    new_id = replay(shared.store, shared.engine, shared.receiver, entry, caller().actor)
    return reply(_summary(_get(app_id, new_id), []))


def _list(apps: Any, query: dict[str, Any]) -> Response:
    page = Page.asked_for(query)
    wanted = DeliveryFilter(
        **{name: query.get(name) for name in DeliveryFilter.__dataclass_fields__}
    )
    services().receiver.unverified.flush()

    def read(tx: Transaction) -> Iterator[Placed]:
        found = delivery_search.page(
            tx, ids_of(tx, apps), wanted, before=page.position, limit=page.fetch
        )
        return ((entry.id, _summary(entry, replays)) for entry, replays in found)

    return large_page(page, read)


def _get(app_id: str, delivery_id: str) -> DeliveryEntry:
    entry = services().store.read(lambda tx: deliveries.get(tx, app_id, delivery_id))
    if entry is None:
        raise _no_such_delivery()
    return entry


def _no_such_delivery() -> NotFound:
    return NotFound("This app has no delivery with that id.", code="delivery_not_found")


def _as_text(body: bytes) -> tuple[str, str]:
    try:
        return body.decode(), "utf-8"
    except UnicodeDecodeError:
        return base64.b64encode(body).decode(), "base64"


def _result(entry: DeliveryEntry) -> Json:
    summary = _summary(entry, [])
    return {name: summary[name] for name in ("id", "workflow", "outcome", "reason", "runId")}


def _summary(entry: DeliveryEntry, replays: list[delivery_search.Replay]) -> dict[str, Json]:
    follow_up = {"runs": entry.runs, "skipped": entry.skipped, "bulkJobId": entry.bulk_job}
    return {
        "id": entry.id,
        "appId": entry.app_id,
        "workflow": entry.workflow,
        "outcome": entry.outcome,
        "reason": entry.reason,
        "runId": entry.run_uuid,
        "at": format_time(entry.at),
        "replayable": entry.address is not None,
        "path": entry.address,
        "version": entry.version,
        "replayOf": entry.replay_of,
        "actor": entry.actor,
        "eventId": unescape(entry.event_id),
        "followUp": None if entry.runs is None else follow_up,
        "replays": [
            {
                "id": each.id,
                "at": format_time(each.at),
                "outcome": each.outcome,
                "runId": each.run_uuid,
            }
            for each in replays
        ],
    }
