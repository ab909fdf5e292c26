"""Keeping the people here in step with their Clerk accounts."""

from foliot.access import actors
from foliot.access.sign_in.clerk_api import Account
from foliot.errors import Unauthenticated
from foliot.store.db.transaction import Transaction
from foliot.store.models.people import Person
from foliot.store.tenants import invitations, memberships, people


def account_deleted() -> Unauthenticated:
    return Unauthenticated("The account that this session belongs to was deleted.")


def admit(tx: Transaction, clerk_id: str) -> str:
    """The person's id. A newcomer belongs to no workspace."""
    people.lock(tx)
    if people.is_deleted(tx, clerk_id):
        raise account_deleted()
    return people.id_of(tx, clerk_id) or people.add(tx, clerk_id)


def refresh(tx: Transaction, account: Account) -> Person | None:
    """Take the name and email of someone who is already here, unless newer ones are known."""
    people.lock(tx)
    person = people.with_clerk_id(tx, account.clerk_id)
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
    """`account` is what Clerk's Backend API has just reported: never a webhook's copy."""
    person = refresh(tx, account)
    if person is None:
        raise account_deleted()
    digests = [invitations.address_digest(address) for address in account.verified_addresses]
    people.update(tx, person.id, address_digests=" ".join(digests))
    for invitation in invitations.to_addresses(tx, digests):
        invitations.remove(tx, invitation.workspace_id, invitation.id)
        if memberships.role(tx, invitation.workspace_id, person.id) is None:
            memberships.add(tx, invitation.workspace_id, person.id, invitation.role)


def seems_invited(tx: Transaction, clerk_id: str) -> bool:
    """By the addresses that were verified when Clerk was last asked."""
    person = people.with_clerk_id(tx, clerk_id)
    return bool(person and invitations.to_addresses(tx, person.address_digests.split()))


def delete(tx: Transaction, clerk_id: str) -> None:
    """Even a workspace's only owner: the account is gone either way."""
    people.lock(tx)
    people.mark_deleted(tx, clerk_id)
    if person_id := people.id_of(tx, clerk_id):
        for workspace in memberships.workspaces_of(tx, person_id):
            invitations.remove_from(tx, workspace.id, actors.of_person(clerk_id))
        people.remove(tx, person_id)
