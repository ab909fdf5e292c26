"""What each caller may do. Every route declares a `Permission`, and only this checks one."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from foliot.access.callers import Caller, CallerKind, Callers, invalid_token
from foliot.errors import Forbidden, NotFound
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.tenants import apps, memberships, scoped_keys, workspaces


class Role(IntEnum):
    VIEWER = 1
    OPERATOR = 2
    OWNER = 3

    @classmethod
    def named(cls, name: str) -> "Role":
        return cls[name.upper()]

    def __str__(self) -> str:
        return self.name.lower()


SCOPES = {
    "read": "read runs, workflows, deliveries and health",
    "start": "start, read and signal runs",
    "work": "claim and answer tasks",
    "deploy": "read and change workflows and schedules",
}
"""What a key of each scope is for. It may call only the routes whose permission names its scope."""


@dataclass(frozen=True)
class Permission:
    role: Role | None
    """The lowest role with which a person may call; None if no person may."""
    app_key: bool = True
    readonly_token: bool = False
    operator_token: bool = True
    scopes: tuple[str, ...] = ()

    def admits(self, caller: Caller) -> bool:
        if caller.kind == "scoped_key":
            return caller.scope in self.scopes
        return self.role is not None if caller.kind == "person" else getattr(self, caller.kind)


VIEW = Permission(Role.VIEWER, readonly_token=True, scopes=("read",))
VIEW_RUNS = replace(VIEW, scopes=("read", "start"))
VIEW_WORKFLOWS = replace(VIEW, scopes=("read", "deploy"))
"""And schedules."""
VIEW_SETTINGS = replace(VIEW, scopes=())
VIEW_API = replace(VIEW, scopes=tuple(SCOPES))
OPERATE = Permission(Role.OPERATOR)
START = replace(OPERATE, scopes=("start",))
"""Starting a run, or signalling one."""
DEPLOY = replace(OPERATE, scopes=("deploy",))
"""Changing workflows and schedules."""
OWN = Permission(Role.OWNER)
GOVERN = Permission(Role.OWNER, app_key=False)
"""Handing out access, which a credential must not do for itself."""
ADD_APPS = Permission(Role.OPERATOR, app_key=False)
WORK = Permission(None, scopes=("work",))
LIST_APPS = Permission(None, readonly_token=True)
ADMINISTER = Permission(None, app_key=False)
PERSONAL = Permission(Role.VIEWER, app_key=False, operator_token=False)

_REFUSALS: dict[CallerKind, str] = {
    "readonly_token": "A read-only token sees what a viewer sees, and changes nothing.",
    "app_key": "An app key cannot do this. Use an operator token, or sign in.",
    "person": "No role lets a person do this. It is for an operator token or a service.",
}


def no_such_app() -> NotFound:
    return NotFound("There is no such app.", code="app_not_found")


def no_such_workspace() -> NotFound:
    return NotFound("There is no such workspace.", code="workspace_not_found")


def authorize(
    store: Store,
    caller: Caller,
    permission: Permission,
    app_id: str | None,
    workspace_id: str | None,
) -> Role:
    """The role that the caller acts with.

    What follows from the kind of credential is refused before anything is looked up.
    """
    if not permission.admits(caller):
        raise Forbidden(_refusal(caller, permission))
    if caller.app_id is not None:
        if app_id not in (None, caller.app_id):
            raise Forbidden("An app key reaches only its own app.")
    elif app_id is not None:
        return store.look_up(lambda tx: role_with_app(tx, caller, permission, app_id))
    elif workspace_id is not None:
        return store.look_up(lambda tx: role_in_workspace(tx, caller, permission, workspace_id))
    return _role_by_kind(caller)


def role_with_app(tx: Transaction, caller: Caller, permission: Permission, app_id: str) -> Role:
    """For a caller whom `authorize` let in; a transaction can ask again at its own moment."""
    if caller.kind == "person":
        held = memberships.standing(tx, app_id, caller.person_id).role
        return _sufficient(held, permission, no_such_app())
    if caller.app_id is not None:
        require_valid_key(tx, caller, app_id)
    elif not apps.exists(tx, app_id):
        raise no_such_app()
    return _role_by_kind(caller)


def require_valid_key(tx: Transaction, caller: Caller, app_id: str) -> None:
    """Since it was let in, a key may have been rotated or deleted, or have expired."""
    if caller.kind == "app_key":
        owner = apps.with_key_hash(tx, caller.credential)
    else:
        key = scoped_keys.usable(tx, caller.credential)
        owner = key.app_id if key else None
    if owner != app_id:
        raise invalid_token()


def role_in_workspace(
    tx: Transaction, caller: Caller, permission: Permission, workspace_id: str
) -> Role:
    """As `role_with_app`."""
    if caller.kind == "person":
        held = memberships.role(tx, workspace_id, caller.person_id)
        return _sufficient(held, permission, no_such_workspace())
    if not workspaces.exists(tx, workspace_id):
        raise no_such_workspace()
    return _role_by_kind(caller)


def apps_in_reach(caller: Caller) -> Any:
    """An app's id, a query that selects ids, or None for every app."""
    return memberships.app_ids(caller.person_id) if caller.person_id else caller.app_id


def lapsed(tx: Transaction, callers: Callers, caller: Caller, app_id: str) -> str | None:
    """Why a caller who could operate the app no longer can; None if they still can."""
    if caller.kind == "person":
        has_account, held = memberships.standing(tx, app_id, caller.person_id)
        if not has_account:
            return "the account of the person who started it was deleted"
        if held is None:
            return "the person who started it is no longer a member of the app's workspace"
        if Role.named(held) < Role.OPERATOR:
            return "the person who started it was demoted below the operator role"
        return None
    if caller.kind == "app_key":
        still_valid = apps.with_key_hash(tx, caller.credential) == app_id
        return None if still_valid else "the API key that started it was rotated"
    token = callers.tokens.get(caller.credential)
    still_valid = token is not None and token.kind == "operator_token"
    return None if still_valid else "the operator token that started it is no longer valid"


def _refusal(caller: Caller, permission: Permission) -> str:
    if not permission.operator_token:
        return "Only a person who is signed in can ask this."
    if caller.scope:
        return f"This key's scope is {caller.scope}, so it can only {SCOPES[caller.scope]}."
    return _REFUSALS[caller.kind]


def _role_by_kind(caller: Caller) -> Role:
    return Role.OWNER if caller.kind in ("operator_token", "app_key") else Role.VIEWER


def _sufficient(held: str | None, permission: Permission, unseen: NotFound) -> Role:
    """An outsider is answered as if the thing did not exist, by the same query."""
    if held is None:
        raise unseen
    role = Role.named(held)
    if permission.role is None or role < permission.role:
        raise Forbidden(
            f"This needs the {permission.role!s} role, and yours is {held}. "
            "An owner of the workspace can change it."
        )
    return role
