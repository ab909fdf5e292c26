"""Apps, and their credential history."""

from typing import Any

from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.tenants import App, AuditEntry
from foliot.store.runs.records import Handler

_HANDLER = Statement("""
    SELECT handler_url, signing_secret, previous_signing_secret, rollover_ends_at
    FROM app WHERE id = :id
""")
_EXISTS = Statement("SELECT 1 FROM app WHERE id = :id")
_BY_KEY = Statement("SELECT id FROM app WHERE api_key_hash = :hash")


def get(tx: Transaction, app_id: str) -> App | None:
    return tx.get(App, App.id == escape(app_id))


def exists(tx: Transaction, app_id: str) -> bool:
    return tx.one(_EXISTS, id=escape(app_id)) is not None


def with_key_hash(tx: Transaction, key_hash: str) -> str | None:
    row = tx.one(_BY_KEY, hash=key_hash)
    return row[0] if row else None


def everything(tx: Transaction) -> list[App]:
    return tx.select(App.select().order_by(App.id))


def handler(tx: Transaction, app_id: str) -> Handler:
    return tx.remember((Handler, app_id), lambda: Handler(*tx.run(_HANDLER, id=app_id)[0]))


def update(tx: Transaction, app_id: str, **values: Any) -> None:
    tx.change(App.update(**values).where(App.id == app_id))
    tx.forget((Handler, app_id))


def audit(
    tx: Transaction,
    app_id: str,
    action: str,
    actor: str,
    reason: str | None,
    subject: str | None = None,
) -> None:
    tx.change(
        AuditEntry.insert(
            app=app_id, action=action, actor=actor, reason=reason, subject=subject, at=tx.now
        )
    )


def audit_page(tx: Transaction, app_id: str, before: int | None, limit: int) -> list[AuditEntry]:
    query = AuditEntry.select().where(AuditEntry.app == app_id)
    if before is not None:
        query = query.where(AuditEntry.id < before)
    return tx.select(query.order_by(AuditEntry.id.desc()).limit(limit))
