"""Invitations that nobody has used yet."""

from collections.abc import Collection
from typing import Any

from foliot.common.clock import DAY
from foliot.store.db.text import digest, escape
from foliot.store.db.transaction import Transaction
from foliot.store.models.people import Invitation
from foliot.store.tenants.listing import Position, new_id, page

VALID_DAYS = 14


def address_digest(email: str) -> str:
    """The same for any letter case, and for nothing else: the Kelvin sign is no capital k."""
    return digest("".join(c.lower() if c.lower().upper() == c else c for c in email))


def add(tx: Transaction, workspace_id: str, email: str, role: str, actor: str) -> Invitation:
    """Takes the place of an earlier one to the same address."""
    address = address_digest(email)
    _delete(
        tx,
        Invitation.workspace == workspace_id,
        (Invitation.address_digest == address) | (Invitation.expires_at <= tx.now),
    )
    return tx.create(
        Invitation,
        id=new_id("inv"),
        workspace=workspace_id,
        email=email,
        address_digest=address,
        role=role,
        invited_by=actor,
        created_at=tx.now,
        expires_at=tx.now + VALID_DAYS * DAY,
    )


def of_workspace(
    tx: Transaction, workspace_id: str, after: Position, limit: int
) -> list[Invitation]:
    query = _open(tx).where(Invitation.workspace == workspace_id)
    return tx.select(page(query, (Invitation.created_at, Invitation.id), after, limit))


def to_addresses(tx: Transaction, digests: Collection[str]) -> list[Invitation]:
    """Newest first."""
    query = _open(tx).where(Invitation.address_digest.in_(list(digests)))
    return tx.select(query.order_by(Invitation.created_at.desc()))


def remove(tx: Transaction, workspace_id: str, invitation_id: str) -> bool:
    return _delete(tx, Invitation.workspace == workspace_id, Invitation.id == escape(invitation_id))


def remove_from(tx: Transaction, workspace_id: str, actor: str) -> None:
    _delete(tx, Invitation.workspace == workspace_id, Invitation.invited_by == actor)


def remove_to(tx: Transaction, workspace_id: str, digests: Collection[str]) -> None:
    _delete(tx, Invitation.workspace == workspace_id, Invitation.address_digest.in_(list(digests)))


def _open(tx: Transaction) -> Any:
    return Invitation.select().where(Invitation.expires_at > tx.now)


def _delete(tx: Transaction, *conditions: Any) -> bool:
    return tx.change(Invitation.delete().where(*conditions)) > 0
