"""Making and listing workspaces."""

from typing import Any

from flask import Response
from marshmallow import fields

from foliot.access import members
from foliot.access.permissions import ADMINISTER
from foliot.api.base.context import caller, reply, services
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import Routes
from foliot.api.base.schemas import ApiSchema, DisplayName, Email
from foliot.common.jsontext import Json
from foliot.store.db.transaction import Transaction
from foliot.store.models import tenants
from foliot.store.tenants import workspaces

routes = Routes("workspaces", __name__)


class NewWorkspace(ApiSchema):
    name = DisplayName(required=True)
    owner_email = Email(required=True)


class WorkspacesQuery(PageQuery):
    needs_owner = fields.Boolean(load_default=False)


class Workspace(ApiSchema):
    id = fields.String(required=True)
    name = fields.String(required=True)
    member_count = fields.Integer(required=True)
    owner_count = fields.Integer(required=True)
    app_count = fields.Integer(required=True)


@routes.declare("POST", "/workspaces", ADMINISTER, {201: Workspace}, body=NewWorkspace)
def create_workspace(body: dict[str, Any]) -> Response:
    """Make a workspace, and invite its first owner."""
    by = caller()

    def create(tx: Transaction) -> tenants.Workspace:
        workspace = workspaces.add(tx, body["name"])
        members.invite(tx, by, workspace.id, body["owner_email"], "owner")
        return workspace

    return reply(_view(services().store.write(create), 0, 0, 0), 201)


@routes.declare("GET", "/workspaces", ADMINISTER, {200: page_of(Workspace)}, query=WorkspacesQuery)
def list_workspaces(query: dict[str, Any]) -> Response:
    """List every workspace, or with needsOwner=true those that lack an owner, oldest first."""
    page = Page.asked_for(query)
    found = services().store.read(
        lambda tx: workspaces.counted(
            tx, page.position, page.fetch, needing_owner=query["needs_owner"]
        )
    )
    views = [_view(w, w.member_count, w.owner_count, w.app_count) for w in found]
    return page.reply(found, lambda workspace: [workspace.created_at, workspace.id], views)


def _view(workspace: tenants.Workspace, members: int, owners: int, apps: int) -> dict[str, Json]:
    return {
        "id": workspace.id,
        "name": workspace.name,
        "memberCount": members,
        "ownerCount": owners,
        "appCount": apps,
    }
