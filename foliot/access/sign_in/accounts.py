"""Keeping the people here in step with their accounts at a provider."""

from dataclasses import dataclass

from foliot.access import actors
from foliot.errors import Unauthenticated
from foliot.store.db.transaction import Transaction
from foliot.store.models.people import Person
from foliot.store.tenants import invitations, memberships, people
from foliot.store.tenants.people import Identity


@dataclass(frozen=True)
class Account:
    """What a provider says of a person."""

    who: Identity
    name: str | None
    verified_addresses: tuple[str, ...]
    """The primary one first."""
    updated_at: int
    lists_addresses: bool = True
    """False if the provider left the addresses out, which is not to say that there are none."""


def account_deleted() -> Unauthenticated:
    return Unauthenticated("The account that this session belongs to was deleted.")


def admit(tx: Transaction, who: Identity) -> str:
    """The person's id. A newcomer belongs to no workspace."""
    people.lock(tx)
    if people.is_deleted(tx, who):
        raise account_deleted()
    return people.id_of(tx, who) or people.add(tx, who)


def refresh(tx: Transaction, account: Account) -> Person | None:
    """Take the name and email of someone who is already here, unless newer ones are known."""
    people.lock(tx)
    person = people.find(tx, account.who)
    if person is not None and account.updated_at >= person.profile_at:
        email = next(iter(account.verified_addresses), None)
        people.update(
            tx,
            person.id,
            name=account.name,
            email=email if account.lists_addresses else person.email,
            profile_at=account.updated_at,
        )
    return person


def accept_invitations(tx: Transaction, account: Account) -> None:
    """`account` is what the provider has just answered, never a webhook's copy."""
    person = refresh(tx, account)
    if person is None:
        raise account_deleted()
    digests = [invitations.address_digest(address) for address in account.verified_addresses]
    people.update(tx, person.id, address_digests=" ".join(digests))
    join_invited(tx, account.who)


def join_invited(tx: Transaction, who: Identity) -> None:
    """By the addresses that were verified when the provider was last asked."""
    people.lock(tx)
    if not (person := people.find(tx, who)):
        return
    for invitation in invitations.to_addresses(tx, person.address_digests.split()):
        invitations.remove(tx, invitation.workspace_id, invitation.id)
        if memberships.role(tx, invitation.workspace_id, person.id) is None:
            memberships.add(tx, invitation.workspace_id, person.id, invitation.role)


def seems_invited(tx: Transaction, who: Identity) -> bool:
    """Whether `join_invited` has anything to do, which a reader can tell."""
    person = people.find(tx, who)
    return bool(person and invitations.to_addresses(tx, person.address_digests.split()))


def delete(tx: Transaction, who: Identity) -> None:
    """Even a workspace's only owner: the account is gone either way."""
    people.lock(tx)
    people.mark_deleted(tx, who)
    if person_id := people.id_of(tx, who):
        for workspace in memberships.workspaces_of(tx, person_id):
            invitations.remove_from(tx, workspace.id, actors.of_person(who))
        people.remove(tx, person_id)
