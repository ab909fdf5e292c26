"""Listing a workspace's members, changing their roles, and removing them."""

from typing import Any

from flask import Response
from marshmallow import fields

from foliot.access import actors, members
from foliot.access.permissions import GOVERN
from foliot.api.base.context import caller, no_content, reply, services
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import WORKSPACE, Routes
from foliot.api.base.schemas import ApiSchema, choice
from foliot.common.jsontext import Json
from foliot.store.models.people import ROLES, Person
from foliot.store.tenants import memberships
from foliot.store.tenants.people import identity_of

routes = Routes("members", __name__)

MEMBER = f"{WORKSPACE}/members/<userId>"


class RoleChoice(ApiSchema):
    role = choice(ROLES, required=True)


class Member(RoleChoice):
    user_id = fields.String(required=True)
    actor = fields.String(required=True)
    issuer = fields.String(required=True)
    name = fields.String(required=True, allow_none=True)
    email = fields.String(required=True, allow_none=True)


@routes.declare("GET", f"{WORKSPACE}/members", GOVERN, {200: page_of(Member)}, query=PageQuery)
def list_members(workspace_id: str, query: dict[str, Any]) -> Response:
    """List a workspace's members, in the order that they joined."""
    page = Page.asked_for(query)
    found = services().store.read(
        lambda tx: memberships.members(tx, workspace_id, page.position, page.fetch)
    )
    views = [_view(member, member.role) for member in found]
    return page.reply(found, lambda member: [member.joined_at, member.id], views)


@routes.declare("PUT", f"{MEMBER}/role", GOVERN, {200: Member}, body=RoleChoice, errors=(409,))
def change_role(workspace_id: str, user_id: str, body: dict[str, Any]) -> Response:
    """Change a member's role, from their next request on."""
    by, role = caller(), body["role"]
    member = services().store.write(
        lambda tx: members.change_role(tx, by, workspace_id, user_id, role)
    )
    return reply(_view(member, role))


@routes.declare("DELETE", MEMBER, GOVERN, {204: None}, errors=(409,))
def remove_member(workspace_id: str, user_id: str) -> Response:
    """Remove a member. Their account at the provider is left alone."""
    by = caller()
    services().store.write(lambda tx: members.remove(tx, by, workspace_id, user_id))
    return no_content()


def _view(person: Person, role: str) -> dict[str, Json]:
    return {
        "userId": person.id,
        "actor": actors.of_person(identity_of(person)),
        "issuer": person.issuer,
        "name": person.name,
        "email": person.email,
        "role": role,
    }
