"""Changing who belongs to a workspace. Each change first asks again whether its caller may."""

from foliot.access import actors
from foliot.access.callers import Caller
from foliot.access.permissions import GOVERN, role_in_workspace
from foliot.errors import Conflict, NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.models.people import Invitation, Person
from foliot.store.models.tenants import DEFAULT_WORKSPACE
from foliot.store.tenants import invitations, memberships, people


def invite(tx: Transaction, by: Caller, workspace_id: str, email: str, role: str) -> Invitation:
    _begin_change(tx, by, workspace_id)
    if workspace_id == DEFAULT_WORKSPACE:
        raise Conflict(
            "The built-in workspace takes no members. Make one with POST /workspaces.",
            code="default_workspace",
        )
    return invitations.add(tx, workspace_id, email, role, by.actor)


def withdraw(tx: Transaction, by: Caller, workspace_id: str, invitation_id: str) -> None:
    _begin_change(tx, by, workspace_id)
    if not invitations.remove(tx, workspace_id, invitation_id):
        raise NotFound(
            "There is no such invitation. It may have been used.", code="invitation_not_found"
        )


def change_role(
    tx: Transaction, by: Caller, workspace_id: str, person_id: str, role: str
) -> Person:
    _begin_change(tx, by, workspace_id)
    member = _member(tx, workspace_id, person_id)
    if role != "owner":
        _end_ownership(tx, workspace_id, member)
    memberships.set_role(tx, workspace_id, member.id, role)
    return member


def remove(tx: Transaction, by: Caller, workspace_id: str, person_id: str) -> None:
    _begin_change(tx, by, workspace_id)
    member = _member(tx, workspace_id, person_id)
    _end_ownership(tx, workspace_id, member)
    memberships.remove(tx, workspace_id, member.id)
    # One sent while they were a member would let them straight back in.
    invitations.remove_to(tx, workspace_id, member.address_digests.split())


def _begin_change(tx: Transaction, by: Caller, workspace_id: str) -> None:
    people.lock(tx)
    role_in_workspace(tx, by, GOVERN, workspace_id)


def _member(tx: Transaction, workspace_id: str, person_id: str) -> Person:
    person = people.get(tx, person_id)
    if person is None or memberships.role(tx, workspace_id, person_id) is None:
        raise NotFound(
            "The workspace has no such member. People join by invitation.", code="member_not_found"
        )
    return person


def _end_ownership(tx: Transaction, workspace_id: str, member: Person) -> None:
    if memberships.role(tx, workspace_id, member.id) != "owner":
        return
    if not memberships.has_other_owner(tx, workspace_id, member.id):
        raise Conflict(
            "This is the workspace's only owner. Make someone else an owner first.",
            code="last_owner",
        )
    invitations.remove_from(tx, workspace_id, actors.of_person(people.identity_of(member)))
