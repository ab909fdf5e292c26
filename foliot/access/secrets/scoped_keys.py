"""Making and deleting the keys that an app has beside its own, each for one job."""

import secrets

from foliot.access.callers import API_KEY_PREFIX, Caller, hash_credential
from foliot.access.permissions import GOVERN, role_with_app
from foliot.errors import Conflict, Invalid, NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.models.tenants import ScopedKey
from foliot.store.tenants import apps, scoped_keys

MAX_KEYS = 100
CREATED, DELETED = "key.create", "key.delete"


def create(
    tx: Transaction,
    by: Caller,
    app_id: str,
    *,
    name: str,
    scope: str,
    expires_at: int | None,
    reason: str | None,
) -> tuple[ScopedKey, str]:
    """Returns the row and the key itself, which is not kept."""
    tx.lock(f"keys of {app_id}")
    role_with_app(tx, by, GOVERN, app_id)
    if expires_at is not None and expires_at <= tx.now:
        raise Invalid.field("expiresAt", "must be in the future")
    if len(scoped_keys.of_app(tx, app_id, None, MAX_KEYS)) == MAX_KEYS:
        raise Conflict(
            f"An app has at most {MAX_KEYS} scoped keys, expired ones included. Delete one first.",
            code="too_many_keys",
        )
    # The scope is there for whoever finds the key. What it may do is read from its row.
    api_key = f"{API_KEY_PREFIX}{scope}_{secrets.token_urlsafe(32)}"
    key = scoped_keys.add(
        tx,
        app_id,
        name=name,
        scope=scope,
        key_hash=hash_credential(api_key),
        created_by=by.actor,
        expires_at=expires_at,
    )
    apps.audit(tx, app_id, CREATED, by.actor, reason, key.id)
    return key, api_key


def delete(tx: Transaction, by: Caller, app_id: str, key_id: str, reason: str | None) -> None:
    role_with_app(tx, by, GOVERN, app_id)
    if not scoped_keys.delete(tx, app_id, key_id):
        raise NotFound("The app has no such key.", code="key_not_found")
    apps.audit(tx, app_id, DELETED, by.actor, reason, key_id)
