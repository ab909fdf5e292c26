"""Apps' trigger secrets, sealed."""

from typing import Any

from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.triggers import TriggerSecret

_REVISION = Statement("SELECT number FROM secrets_revision WHERE app_id = :app_id")
_REVISE = Statement("""
    INSERT INTO secrets_revision (app_id, number) VALUES (:app_id, 1)
    ON CONFLICT (app_id) DO UPDATE SET number = secrets_revision.number + 1
""")


def revision(tx: Transaction, app_id: str) -> int:
    row = tx.one(_REVISION, app_id=app_id)
    return row[0] if row else 0


def of_app(tx: Transaction, app_id: str) -> list[TriggerSecret]:
    return tx.select(TriggerSecret.select().where(TriggerSecret.app == app_id))


def _named(app_id: str, name: str) -> Any:
    return (TriggerSecret.app == app_id) & (TriggerSecret.name == escape(name))


def get(tx: Transaction, app_id: str, name: str) -> TriggerSecret | None:
    return tx.get(TriggerSecret, _named(app_id, name))


def page(tx: Transaction, app_id: str, *, after: str, limit: int) -> list[TriggerSecret]:
    query = TriggerSecret.select().where(TriggerSecret.app == app_id, TriggerSecret.name > after)
    return tx.select(query.order_by(TriggerSecret.name).limit(limit))


def put(tx: Transaction, app_id: str, name: str, **values: Any) -> None:
    tx.run(_REVISE, app_id=app_id)
    values["updated_at"] = tx.now
    row = TriggerSecret.insert(app=app_id, name=name, **values)
    tx.change(
        row.on_conflict(conflict_target=[TriggerSecret.app, TriggerSecret.name], update=values)
    )


def delete(tx: Transaction, app_id: str, name: str) -> None:
    tx.run(_REVISE, app_id=app_id)
    tx.change(TriggerSecret.delete().where(_named(app_id, name)))
