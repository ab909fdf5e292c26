"""Who belongs to which workspace, with what role."""

from typing import Any, NamedTuple

from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.people import Membership, Person
from foliot.store.models.tenants import App, Workspace
from foliot.store.tenants.listing import Position, page

_ROLE_IN_WORKSPACE = Statement("""
    SELECT role FROM membership WHERE workspace_id = :workspace_id AND person_id = :person_id
""")
_STANDING_WITH_APP = Statement("""
    SELECT membership.role FROM person
    LEFT JOIN app ON app.id = :app_id
    LEFT JOIN membership
        ON membership.workspace_id = app.workspace_id AND membership.person_id = person.id
    WHERE person.id = :person_id
""")


class Standing(NamedTuple):
    has_account: bool
    role: str | None


def role(tx: Transaction, workspace_id: str, person_id: str | None) -> str | None:
    row = tx.one(_ROLE_IN_WORKSPACE, workspace_id=escape(workspace_id), person_id=escape(person_id))
    return row[0] if row else None


def standing(tx: Transaction, app_id: str, person_id: str | None) -> Standing:
    row = tx.one(_STANDING_WITH_APP, app_id=escape(app_id), person_id=person_id)
    return Standing(row is not None, row[0] if row else None)


def app_ids(person_id: str) -> Any:
    """A query, to go inside another."""
    return _with_apps(App.select(App.id), person_id)


def apps_of(tx: Transaction, person_id: str, after: Position, limit: int) -> list[Any]:
    """Apps, each with the person's `role`."""
    query = _with_apps(App.select(App, Membership.role), person_id)
    return tx.select(page(query, (App.created_at, App.id), after, limit).objects())


def workspaces_of(tx: Transaction, person_id: str) -> list[Any]:
    """Workspaces, each with the person's `role`."""
    query = Workspace.select(Workspace, Membership.role).join(Membership)
    query = query.where(Membership.person == person_id)
    return tx.select(query.order_by(Membership.joined_at, Workspace.id).objects())


def members(tx: Transaction, workspace_id: str, after: Position, limit: int) -> list[Any]:
    """People, each with their `role` and `joined_at`."""
    query = Person.select(Person, Membership.role, Membership.joined_at).join(Membership)
    query = query.where(Membership.workspace == workspace_id)
    return tx.select(page(query, (Membership.joined_at, Person.id), after, limit).objects())


def has_other_owner(tx: Transaction, workspace_id: str, person_id: str) -> bool:
    others = (Membership.workspace == workspace_id, Membership.person != person_id)
    return tx.get(Membership, *others, Membership.role == "owner") is not None


def add(tx: Transaction, workspace_id: str, person_id: str, role: str) -> None:
    tx.change(
        Membership.insert(workspace=workspace_id, person=person_id, role=role, joined_at=tx.now)
    )


def set_role(tx: Transaction, workspace_id: str, person_id: str, role: str) -> None:
    tx.change(Membership.update(role=role).where(_one(workspace_id, person_id)))


def remove(tx: Transaction, workspace_id: str, person_id: str) -> None:
    tx.change(Membership.delete().where(_one(workspace_id, person_id)))


def _one(workspace_id: str, person_id: str) -> Any:
    return (Membership.workspace == workspace_id) & (Membership.person == person_id)


def _with_apps(query: Any, person_id: str) -> Any:
    joined = query.join(Membership, on=Membership.workspace == App.workspace)
    return joined.where(Membership.person == person_id)
