"""Scoped keys. A deleted one keeps its row, for the credential history."""

from collections.abc import Collection
from typing import Any, NamedTuple

from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.tenants import ScopedKey
from foliot.store.tenants.listing import Position, new_id, page

_USABLE = Statement("""
    SELECT id, app_id, scope, last_used_at FROM scoped_key
    WHERE key_hash = :hash AND deleted_at IS NULL AND (expires_at IS NULL OR expires_at > :now)
""")


class UsableKey(NamedTuple):
    id: str
    app_id: str
    scope: str
    last_used_at: int | None


def usable(tx: Transaction, key_hash: str) -> UsableKey | None:
    row = tx.one(_USABLE, hash=key_hash, now=tx.now)
    return UsableKey(*row) if row else None


def add(tx: Transaction, app_id: str, **values: Any) -> ScopedKey:
    return tx.create(ScopedKey, id=new_id("key"), app=app_id, created_at=tx.now, **values)


def of_app(tx: Transaction, app_id: str, after: Position, limit: int) -> list[ScopedKey]:
    query = ScopedKey.select().where(_kept_by(app_id))
    return tx.select(page(query, (ScopedKey.created_at, ScopedKey.id), after, limit))


def with_ids(tx: Transaction, app_id: str, ids: Collection[str]) -> dict[str, ScopedKey]:
    """Deleted ones too."""
    query = ScopedKey.select().where(ScopedKey.app == app_id, ScopedKey.id.in_(list(ids)))
    return {key.id: key for key in tx.select(query)}


def note_use(tx: Transaction, key_id: str) -> None:
    tx.change(ScopedKey.update(last_used_at=tx.now).where(ScopedKey.id == key_id))


def delete(tx: Transaction, app_id: str, key_id: str) -> bool:
    deletion = ScopedKey.update(deleted_at=tx.now)
    return tx.change(deletion.where(_kept_by(app_id), ScopedKey.id == escape(key_id))) > 0


def _kept_by(app_id: str) -> Any:
    return (ScopedKey.app == app_id) & ScopedKey.deleted_at.is_null()
