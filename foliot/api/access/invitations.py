"""Inviting people to a workspace."""

from typing import Any

from flask import Response
from marshmallow import fields

from foliot.access import members
from foliot.access.permissions import GOVERN
from foliot.api.base.context import caller, no_content, reply, services
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import WORKSPACE, Routes
from foliot.api.base.schemas import ApiSchema, Email, Time, choice
from foliot.common.clock import format_time
from foliot.common.jsontext import Json
from foliot.store.models import people
from foliot.store.tenants import invitations

routes = Routes("invitations", __name__)

INVITATIONS = f"{WORKSPACE}/invitations"


class NewInvitation(ApiSchema):
    email = Email(required=True)
    role = choice(people.ROLES, required=True)


class Invitation(ApiSchema):
    id = fields.String(required=True)
    email = fields.String(required=True)
    role = choice(people.ROLES, required=True)
    invited_by = fields.String(required=True)
    created_at = Time(required=True)
    expires_at = Time(required=True)


@routes.declare("POST", INVITATIONS, GOVERN, {201: Invitation}, body=NewInvitation, errors=(409,))
def invite(workspace_id: str, body: dict[str, Any]) -> Response:
    """Let whoever signs in with this verified address join. No email is sent."""
    by = caller()
    made = services().store.write(lambda tx: members.invite(tx, by, workspace_id, **body))
    return reply(_view(made), 201)


@routes.declare("GET", INVITATIONS, GOVERN, {200: page_of(Invitation)}, query=PageQuery)
def list_invitations(workspace_id: str, query: dict[str, Any]) -> Response:
    """List the invitations that can still be used, oldest first."""
    page = Page.asked_for(query)
    found = services().store.read(
        lambda tx: invitations.of_workspace(tx, workspace_id, page.position, page.fetch)
    )
    return page.reply(found, lambda last: [last.created_at, last.id], [_view(i) for i in found])


@routes.declare("DELETE", f"{INVITATIONS}/<invitationId>", GOVERN, {204: None})
def withdraw_invitation(workspace_id: str, invitation_id: str) -> Response:
    """Withdraw an invitation."""
    by = caller()
    services().store.write(lambda tx: members.withdraw(tx, by, workspace_id, invitation_id))
    return no_content()


def _view(invitation: people.Invitation) -> dict[str, Json]:
    return {
        "id": invitation.id,
        "email": invitation.email,
        "role": invitation.role,
        "invitedBy": invitation.invited_by,
        "createdAt": format_time(invitation.created_at),
        "expiresAt": format_time(invitation.expires_at),
    }
