"""An app's trigger secrets: set and deleted through the API, and opened only to verify."""

import hmac

from foliot.access.secrets.vault import Vault
from foliot.common.logs import quoted
from foliot.errors import NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.tenants import apps
from foliot.store.triggers import trigger_secrets


def _purpose(app_id: str, name: str) -> str:
    return f"trigger secret {name} of {app_id}"


def open_secret(vault: Vault, app_id: str, name: str, sealed: str) -> str:
    return vault.open(sealed, _purpose(app_id, name))


def set_secret(
    tx: Transaction,
    vault: Vault,
    app_id: str,
    name: str,
    value: str,
    *,
    rollover_ms: int,
    actor: str,
    reason: str | None,
) -> None:
    tx.lock(f"trigger secrets of {app_id}")
    sealed = vault.seal(tx, value, _purpose(app_id, name))
    row = trigger_secrets.get(tx, app_id, name)
    previous = None
    if row is not None and rollover_ms:
        current = open_secret(vault, app_id, name, row.sealed)
        if not hmac.compare_digest(current.encode(), value.encode()):
            previous = row.sealed
        elif (row.rollover_ends_at or 0) > tx.now:
            # A request that is sent twice must not push the old secret out of its rollover.
            previous = row.previous_sealed
    trigger_secrets.put(
        tx,
        app_id,
        name,
        sealed=sealed,
        previous_sealed=previous,
        rollover_ends_at=tx.now + rollover_ms if previous else None,
        updated_by=actor,
    )
    apps.audit(tx, app_id, "trigger_secret.set", actor, reason, subject=name)


def delete_secret(tx: Transaction, app_id: str, name: str, actor: str, reason: str | None) -> None:
    tx.lock(f"trigger secrets of {app_id}")
    if trigger_secrets.get(tx, app_id, name) is None:
        raise NotFound(f"This app has no trigger secret {quoted(name)}.", code="secret_not_found")
    trigger_secrets.delete(tx, app_id, name)
    apps.audit(tx, app_id, "trigger_secret.delete", actor, reason, subject=name)
