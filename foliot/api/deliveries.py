"""Reading the delivery log, and replaying from it."""

import base64
from typing import Any

from flask import Response
from marshmallow import fields, validate

from foliot import jsontext
from foliot.access.permissions import OPERATE, VIEW
from foliot.api.context import caller, reply, services
from foliot.api.paging import Page, PageQuery, page_of
from foliot.api.routes import APP, Routes
from foliot.api.schemas import ApiSchema, Time, text
from foliot.clock import format_time
from foliot.errors import NotFound
from foliot.jsontext import Json
from foliot.store import deliveries, delivery_search
from foliot.store.models.triggers import OUTCOMES, DeliveryEntry
from foliot.triggers.replay import replay

routes = Routes("deliveries", __name__)

DELIVERIES = f"{APP}/deliveries"
DELIVERY = f"{DELIVERIES}/<deliveryId>"


class DeliverySummary(ApiSchema):
    id = fields.String(required=True)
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


class Delivery(DeliverySummary):
    headers = fields.Dict(fields.String(), fields.String(), required=True, allow_none=True)
    body = fields.String(required=True, allow_none=True)
    body_encoding = fields.String(required=True, allow_none=True)


class DeliveriesQuery(PageQuery):
    workflow = text(64)
    outcome = fields.String(validate=validate.OneOf(OUTCOMES))
    run_uuid = text(64, data_key="runId")


@routes.declare("GET", DELIVERIES, VIEW, {200: page_of(DeliverySummary)}, query=DeliveriesQuery)
def list_deliveries(app_id: str, query: dict[str, Any]) -> Response:
    """List what came to an app's triggers and what became of it, newest first."""
    shared, page = services(), Page.asked_for(query)
    filters = {name: query.get(name) for name in ("workflow", "outcome", "run_uuid")}
    shared.receiver.unverified.flush()
    entries = shared.store.read(
        lambda tx: delivery_search.page(
            tx, app_id, before=page.position, limit=page.fetch, **filters
        )
    )
    return page.reply(entries, lambda entry: entry.id, [_summary(entry) for entry in entries])


@routes.declare("GET", DELIVERY, VIEW, {200: Delivery})
def get_delivery(app_id: str, delivery_id: str) -> Response:
    """Read a delivery, with its headers and body if it was verified."""
    entry = _get(app_id, delivery_id)
    body, encoding = (None, None) if entry.body is None else _as_text(bytes(entry.body))
    headers = entry.headers and jsontext.load(entry.headers)
    return reply(_summary(entry) | {"headers": headers, "body": body, "bodyEncoding": encoding})


@routes.declare("POST", f"{DELIVERY}/replay", OPERATE, {200: DeliverySummary}, errors=(409,))
def replay_delivery(app_id: str, delivery_id: str) -> Response:
    """Put a verified delivery through today's filter, duplicate check and schema."""
    shared, entry = services(), _get(app_id, delivery_id)
    new_id = replay(shared.store, shared.engine.catalog, shared.receiver, entry, caller().actor)
    return reply(_summary(_get(app_id, new_id)))


def _get(app_id: str, delivery_id: str) -> DeliveryEntry:
    entry = services().store.read(lambda tx: deliveries.get(tx, app_id, delivery_id))
    if entry is None:
        raise NotFound("This app has no delivery with that id.", code="delivery_not_found")
    return entry


def _as_text(body: bytes) -> tuple[str, str]:
    try:
        return body.decode(), "utf-8"
    except UnicodeDecodeError:
        return base64.b64encode(body).decode(), "base64"


def _summary(entry: DeliveryEntry) -> dict[str, Json]:
    return {
        "id": entry.id,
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
    }
