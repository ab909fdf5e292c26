"""What a person asks about themselves."""

from typing import Any

from flask import Response
from marshmallow import fields

from foliot.access.permissions import PERSONAL, Role
from foliot.access.sign_in.accounts import account_deleted
from foliot.api.access.apps import App, app_view
from foliot.api.base.context import caller, reply, services
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import Routes
from foliot.api.base.schemas import ApiSchema, choice
from foliot.common.jsontext import Json
from foliot.store.db.transaction import Transaction
from foliot.store.models.people import ROLES
from foliot.store.tenants import memberships, people

routes = Routes("me", __name__)


class MyWorkspace(ApiSchema):
    id = fields.String(required=True)
    name = fields.String(required=True)
    role = choice(ROLES, required=True)


class Me(ApiSchema):
    id = fields.String(required=True)
    name = fields.String(required=True, allow_none=True)
    email = fields.String(required=True, allow_none=True)
    workspaces = fields.List(fields.Nested(MyWorkspace), required=True)


@routes.declare("GET", "/me", PERSONAL, {200: Me})
def get_me() -> Response:
    """Take up any invitations, and say who the caller is and where they belong."""
    services().callers.look_for_invitations(caller())
    person_id = _person_id()

    def read(tx: Transaction) -> dict[str, Json]:
        person = people.get(tx, person_id)
        if person is None:
            raise account_deleted()
        joined = memberships.workspaces_of(tx, person_id)
        return {
            "id": person.id,
            "name": person.name,
            "email": person.email,
            "workspaces": [{"id": w.id, "name": w.name, "role": w.role} for w in joined],
        }

    return reply(services().store.read(read))


@routes.declare("GET", "/me/apps", PERSONAL, {200: page_of(App)}, query=PageQuery)
def list_my_apps(query: dict[str, Any]) -> Response:
    """List the apps of the caller's workspaces, oldest first."""
    page, person_id = Page.asked_for(query), _person_id()
    found = services().store.read(
        lambda tx: memberships.apps_of(tx, person_id, page.position, page.fetch)
    )
    views = [app_view(app, Role.named(app.role)) for app in found]
    return page.reply(found, lambda app: [app.created_at, app.id], views)


def _person_id() -> str:
    person_id = caller().person_id
    assert person_id is not None, "only a person is let in"
    return person_id
