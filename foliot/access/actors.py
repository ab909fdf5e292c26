"""Actors: who did something, as history records it. An operator token's name has no colon."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from foliot.store.db.transaction import Transaction
from foliot.store.tenants import people

ActorKind = Literal["user", "app", "operator"]

_PERSON = "user:"
_APP = "app:"


class Session(NamedTuple):
    clerk_id: str
    id: str


def of_person(clerk_id: str) -> str:
    return _PERSON + clerk_id


def of_app(app_id: str) -> str:
    return _APP + app_id


def clerk_id_of(actor: str) -> str:
    return actor.removeprefix(_PERSON)


def kind(actor: str) -> ActorKind:
    return "user" if actor.startswith(_PERSON) else "app" if actor.startswith(_APP) else "operator"


def labels(tx: Transaction, actors: Collection[str]) -> dict[str, str]:
    """What to show for each: a person's name as it is now, or else the actor itself."""
    names = people.names(tx, {clerk_id_of(actor) for actor in actors if kind(actor) == "user"})
    named = {of_person(clerk_id): name for clerk_id, name in names.items()}
    return {actor: named.get(actor) or actor for actor in actors}
