"""Apps' trigger secrets, sealed."""

from typing import Any

from foliot.store.db.text import escape
from foliot.store.db.transaction import Transaction
from foliot.store.models.triggers import TriggerSecret


def _named(app_id: str, name: str) -> Any:
    return (TriggerSecret.app == app_id) & (TriggerSecret.name == escape(name))


def get(tx: Transaction, app_id: str, name: str) -> TriggerSecret | None:
    return tx.get(TriggerSecret, _named(app_id, name))


def page(tx: Transaction, app_id: str, *, after: str, limit: int) -> list[TriggerSecret]:
    query = TriggerSecret.select().where(TriggerSecret.app == app_id, TriggerSecret.name > after)
    return tx.select(query.order_by(TriggerSecret.name).limit(limit))


def put(tx: Transaction, app_id: str, name: str, **values: Any) -> None:
    values["updated_at"] = tx.now
    row = TriggerSecret.insert(app=app_id, name=name, **values)
    tx.change(
        row.on_conflict(conflict_target=[TriggerSecret.app, TriggerSecret.name], update=values)
    )


def delete(tx: Transaction, app_id: str, name: str) -> None:
    tx.change(TriggerSecret.delete().where(_named(app_id, name)))
