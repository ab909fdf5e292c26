"""Workspaces, and how much each holds."""

from typing import Any

from peewee import SQL, fn

from foliot.store.db.text import escape
from foliot.store.db.transaction import Transaction
from foliot.store.models.people import Membership
from foliot.store.models.tenants import DEFAULT_WORKSPACE, App, Workspace
from foliot.store.tenants.listing import Position, new_id, page


def exists(tx: Transaction, workspace_id: str) -> bool:
    return tx.get(Workspace, Workspace.id == escape(workspace_id)) is not None


def add(tx: Transaction, name: str) -> Workspace:
    return tx.create(Workspace, id=new_id("ws"), name=name, created_at=tx.now)


def counted(tx: Transaction, after: Position, limit: int, *, needing_owner: bool) -> list[Any]:
    """Workspaces, each with its `member_count`, `owner_count` and `app_count`."""
    count = fn.COUNT(SQL("*"))
    members = Membership.select(count).where(Membership.workspace == Workspace.id)
    owners = members.where(Membership.role == "owner")
    query = Workspace.select(
        Workspace,
        members.alias("member_count"),
        owners.alias("owner_count"),
        App.select(count).where(App.workspace == Workspace.id).alias("app_count"),
    )
    if needing_owner:
        query = query.where(Workspace.id != DEFAULT_WORKSPACE, ~fn.EXISTS(owners.select(SQL("1"))))
    return tx.select(page(query, (Workspace.created_at, Workspace.id), after, limit).objects())
