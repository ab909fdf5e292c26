"""People, and the accounts that are gone."""

from collections.abc import Collection
from typing import Any

from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.people import DeletedAccount, Membership, Person
from foliot.store.tenants.listing import new_id

_BY_CLERK_ID = Statement("SELECT id FROM person WHERE clerk_id = :clerk_id")


def lock(tx: Transaction) -> None:
    """Taken before any change to people, memberships or invitations.

    Those are rare, and one lock makes every rule about them hold across nodes.
    """
    tx.lock("people")


def id_of(tx: Transaction, clerk_id: str) -> str | None:
    row = tx.one(_BY_CLERK_ID, clerk_id=clerk_id)
    return row[0] if row else None


def get(tx: Transaction, person_id: str | None) -> Person | None:
    return tx.get(Person, Person.id == escape(person_id))


def with_clerk_id(tx: Transaction, clerk_id: str) -> Person | None:
    return tx.get(Person, Person.clerk_id == clerk_id)


def names(tx: Transaction, clerk_ids: Collection[str]) -> dict[str, str | None]:
    query = Person.select(Person.clerk_id, Person.name).where(Person.clerk_id.in_(list(clerk_ids)))
    return dict(tx.select(query.tuples()))


def add(tx: Transaction, clerk_id: str) -> str:
    return tx.create(
        Person, id=new_id("person"), clerk_id=clerk_id, profile_at=0, address_digests=""
    ).id


def update(tx: Transaction, person_id: str, **values: Any) -> None:
    tx.change(Person.update(**values).where(Person.id == person_id))


def remove(tx: Transaction, person_id: str) -> None:
    tx.change(Membership.delete().where(Membership.person == person_id))
    tx.change(Person.delete().where(Person.id == person_id))


def is_deleted(tx: Transaction, clerk_id: str) -> bool:
    return tx.get(DeletedAccount, DeletedAccount.clerk_id == clerk_id) is not None


def mark_deleted(tx: Transaction, clerk_id: str) -> None:
    tx.change(DeletedAccount.insert(clerk_id=clerk_id).on_conflict_ignore())
