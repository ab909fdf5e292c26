"""People, and the accounts that are gone."""

from typing import Any, NamedTuple

from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.people import DeletedAccount, Membership, Person
from foliot.store.tenants.listing import new_id

_BY_IDENTITY = Statement("SELECT id FROM person WHERE issuer = :issuer AND subject = :subject")


class Identity(NamedTuple):
    """Who a person is. An address never is: it can change hands, or be at two providers."""

    issuer: str
    """The provider that vouches for them."""
    subject: str
    """That provider's id for them, which means nothing at any other."""


def lock(tx: Transaction) -> None:
    """Taken before any change to people, memberships or invitations.

    Those are rare, and one lock makes every rule about them hold across nodes.
    """
    tx.lock("people")


def id_of(tx: Transaction, who: Identity) -> str | None:
    row = tx.one(_BY_IDENTITY, **who._asdict())
    return row[0] if row else None


def get(tx: Transaction, person_id: str | None) -> Person | None:
    return tx.get(Person, Person.id == escape(person_id))


def find(tx: Transaction, who: Identity) -> Person | None:
    return tx.get(Person, Person.issuer == who.issuer, Person.subject == who.subject)


def identity_of(person: Person) -> Identity:
    return Identity(person.issuer, person.subject)


def add(tx: Transaction, who: Identity) -> str:
    return tx.create(
        Person, id=new_id("person"), **who._asdict(), profile_at=0, address_digests=""
    ).id


def update(tx: Transaction, person_id: str, **values: Any) -> None:
    tx.change(Person.update(**values).where(Person.id == person_id))


def remove(tx: Transaction, person_id: str) -> None:
    tx.change(Membership.delete().where(Membership.person == person_id))
    tx.change(Person.delete().where(Person.id == person_id))


def is_deleted(tx: Transaction, who: Identity) -> bool:
    same = (DeletedAccount.issuer == who.issuer, DeletedAccount.subject == who.subject)
    return tx.get(DeletedAccount, *same) is not None


def mark_deleted(tx: Transaction, who: Identity) -> None:
    tx.change(DeletedAccount.insert(**who._asdict()).on_conflict_ignore())
