"""What each caller may do. Every route declares a `Permission`, and only this checks one."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from foliot.access.callers import Caller, Callers
from foliot.errors import Forbidden, NotFound
from foliot.store import apps
from foliot.store.database import Store
from foliot.store.transaction import Transaction


class Role(IntEnum):
    VIEWER = 1
    OPERATOR = 2
    OWNER = 3


@dataclass(frozen=True)
class Permission:
    role: Role | None
    """The lowest role with which a person may call; None if no person may."""
    app_key: bool = True
    readonly_token: bool = False


VIEW = Permission(Role.VIEWER, readonly_token=True)
OPERATE = Permission(Role.OPERATOR)
OWN = Permission(Role.OWNER)
WORK = Permission(None)
LIST_APPS = Permission(None, readonly_token=True)
ADMINISTER = Permission(None, app_key=False)


def no_such_app() -> NotFound:
    return NotFound("There is no such app.", code="app_not_found")


def authorize(store: Store, caller: Caller, permission: Permission, app_id: str | None) -> None:
    """What follows from the kind of credential is refused before anything is looked up."""
    if caller.kind == "readonly_token" and not permission.readonly_token:
        raise Forbidden("A read-only token sees what a viewer sees, and changes nothing.")
    if caller.kind == "app_key":
        if not permission.app_key:
            raise Forbidden("An app key cannot do this. Use an operator token.")
        if app_id not in (None, caller.app_id):
            raise Forbidden("An app key reaches only its own app.")
    elif app_id is not None and store.read(lambda tx: apps.get(tx, app_id)) is None:
        raise no_such_app()


def apps_in_reach(caller: Caller) -> Any:
    """An app's id, a query that selects ids, or None for every app."""
    return caller.app_id


def lapsed(tx: Transaction, callers: Callers, caller: Caller, app_id: str) -> str | None:
    """Why a caller who could operate the app no longer can; None if they still can."""
    if caller.kind == "app_key":
        still_valid = apps.with_key_hash(tx, caller.credential) == app_id
        return None if still_valid else "the API key that started it was rotated"
    token = callers.tokens.get(caller.credential)
    still_valid = token is not None and token.kind == "operator_token"
    return None if still_valid else "the operator token that started it is no longer valid"
