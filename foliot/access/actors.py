"""Actors: who did something, as history records it. An operator token's name has no colon."""

from collections.abc import Collection
from typing import Literal

from foliot.store.db.transaction import Transaction
from foliot.store.tenants import people
from foliot.store.tenants.people import Identity

ActorKind = Literal["user", "app", "operator"]

IMPLIED_ISSUER = "clerk"
"""An actor that names no issuer is of this one, whose subjects never hold a `#`."""

_PERSON = "user:"
_APP = "app:"


def of_person(who: Identity) -> str:
    """An issuer is an address with no fragment, so the first `#` ends it."""
    if who.issuer == IMPLIED_ISSUER:
        return _PERSON + who.subject
    return f"{_PERSON}{who.issuer}#{who.subject}"


def of_app(app_id: str) -> str:
    return _APP + app_id


def of_scoped_key(app_id: str, key_id: str) -> str:
    return f"{_APP}{app_id}/{key_id}"


def identity_of(actor: str) -> Identity:
    first, mark, rest = actor.removeprefix(_PERSON).partition("#")
    return Identity(first, rest) if mark else Identity(IMPLIED_ISSUER, first)


def kind(actor: str) -> ActorKind:
    return "user" if actor.startswith(_PERSON) else "app" if actor.startswith(_APP) else "operator"


def labels(tx: Transaction, actors: Collection[str]) -> dict[str, str]:
    """What to show for each: a person's name as it is now, or else the actor itself."""

    def label(actor: str) -> str:
        person = people.find(tx, identity_of(actor)) if kind(actor) == "user" else None
        return (person.name if person else None) or actor

    return {actor: label(actor) for actor in actors}
