"""The names behind the actors that history records."""

from typing import Any

from flask import Response
from marshmallow import fields, validate

from foliot.access import actors
from foliot.access.permissions import VIEW
from foliot.api.base.context import reply, services
from foliot.api.base.paging import page_of
from foliot.api.base.routes import APP, Routes
from foliot.api.base.schemas import ApiSchema, text
from foliot.common.jsontext import Json
from foliot.store.db.transaction import Transaction
from foliot.store.tenants import memberships, people, scoped_keys

routes = Routes("actors", __name__)

_MOST_ACTORS = 50


class ActorsQuery(ApiSchema):
    actor = fields.List(text(1000), load_default=list, validate=validate.Length(max=_MOST_ACTORS))


class NamedActor(ApiSchema):
    actor = fields.String(required=True)
    name = fields.String(required=True, allow_none=True)
    is_current = fields.Boolean(required=True)


@routes.declare("GET", f"{APP}/actors", VIEW, {200: page_of(NamedActor)}, query=ActorsQuery)
def list_actors(app_id: str, query: dict[str, Any]) -> Response:
    """Name each actor given that is a member of the app's workspace, or one of its scoped keys."""
    items = services().store.read(lambda tx: [_view(tx, app_id, each) for each in query["actor"]])
    return reply({"items": items, "nextCursor": None})


def _view(tx: Transaction, app_id: str, actor: str) -> Json:
    name, is_current = _identify(tx, app_id, actor) if actor.isprintable() else (None, False)
    return {"actor": actor, "name": name, "isCurrent": is_current}


def _identify(tx: Transaction, app_id: str, actor: str) -> tuple[str | None, bool]:
    """Anyone outside the workspace is answered as if they did not exist."""
    if actors.kind(actor) == "user":
        person = people.find(tx, actors.identity_of(actor))
        if person and memberships.standing(tx, app_id, person.id).role:
            return person.name, True
    key_id = actor.rpartition("/")[2]
    if actor == actors.of_scoped_key(app_id, key_id):
        for key in scoped_keys.with_ids(tx, app_id, [key_id]).values():
            return key.name, key.deleted_at is None
    return None, False
