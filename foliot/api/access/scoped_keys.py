"""Making, listing and deleting an app's scoped keys."""

from typing import Any

from flask import Response
from marshmallow import fields

from foliot.access.permissions import GOVERN, SCOPES
from foliot.access.secrets.scoped_keys import create, delete
from foliot.api.base.context import caller, no_content, reply, services
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import APP, Routes
from foliot.api.base.schemas import ApiSchema, DisplayName, Time, choice, optional_reason
from foliot.common.clock import format_optional_time, format_time
from foliot.common.jsontext import Json
from foliot.store.models import tenants
from foliot.store.tenants import scoped_keys

routes = Routes("keys", __name__)

KEYS = f"{APP}/keys"


class KeyDeletion(ApiSchema):
    reason = optional_reason()


class NewKey(KeyDeletion):
    name = DisplayName(required=True)
    scope = choice(SCOPES, required=True)
    expires_at = Time(load_default=None)


class Key(ApiSchema):
    id = fields.String(required=True)
    name = fields.String(required=True)
    scope = choice(SCOPES, required=True)
    created_by = fields.String(required=True)
    created_at = Time(required=True)
    expires_at = Time(required=True, allow_none=True)
    last_used_at = Time(required=True, allow_none=True)


class CreatedKey(Key):
    api_key = fields.String(required=True)


@routes.declare("POST", KEYS, GOVERN, {201: CreatedKey}, body=NewKey, errors=(409,))
def create_key(app_id: str, body: dict[str, Any]) -> Response:
    """Make a key that can do one job. It is shown only here."""
    by = caller()
    key, api_key = services().store.write(lambda tx: create(tx, by, app_id, **body))
    return reply(key_view(key) | {"apiKey": api_key}, 201)


@routes.declare("GET", KEYS, GOVERN, {200: page_of(Key)}, query=PageQuery)
def list_keys(app_id: str, query: dict[str, Any]) -> Response:
    """List an app's scoped keys, oldest first."""
    page = Page.asked_for(query)
    found = services().store.read(
        lambda tx: scoped_keys.of_app(tx, app_id, page.position, page.fetch)
    )
    return page.reply(found, lambda key: [key.created_at, key.id], [key_view(k) for k in found])


@routes.declare("DELETE", f"{KEYS}/<keyId>", GOVERN, {204: None}, body=KeyDeletion)
def delete_key(app_id: str, key_id: str, body: dict[str, Any]) -> Response:
    """Delete a scoped key, from its next request on."""
    by = caller()
    services().store.write(lambda tx: delete(tx, by, app_id, key_id, body["reason"]))
    return no_content()


def key_view(key: tenants.ScopedKey) -> dict[str, Json]:
    return {
        "id": key.id,
        "name": key.name,
        "scope": key.scope,
        "createdBy": key.created_by,
        "createdAt": format_time(key.created_at),
        "expiresAt": format_optional_time(key.expires_at),
        "lastUsedAt": format_optional_time(key.last_used_at),
    }
