"""The delivery log."""

from collections.abc import Iterable
from typing import NamedTuple

from foliot.common.ids import lowest_uuid, new_uuid
from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.triggers import DeliveryEntry

UNVERIFIED_KEPT = 100

_ADD = Statement("""
    INSERT INTO delivery_entry (
        id, app_id, workflow, at, outcome, reason, run_uuid,
        replay_of, actor, version, address, headers, body
    ) VALUES (
        :id, :app_id, :workflow, :at, :outcome, :reason, :run_uuid,
        :replay_of, :actor, :version, :address, :headers, :body
    )
""")
_ADD_UNVERIFIED = Statement("""
    INSERT INTO delivery_entry (id, app_id, workflow, at, outcome, reason)
    VALUES (:id, :app_id, :workflow, :at, :outcome, :reason)
""")
_TRIM_UNVERIFIED = Statement(f"""
    DELETE FROM delivery_entry WHERE id IN (
        SELECT id FROM delivery_entry
        WHERE app_id = :app_id AND workflow = :workflow AND address IS NULL
        ORDER BY id DESC LIMIT 1000000 OFFSET {UNVERIFIED_KEPT}
    )
""")
# The `|| ''` keeps the planner on the primary key, and off the index of all the app's entries.
_ERASE = Statement("""
    DELETE FROM delivery_entry WHERE id = :id AND app_id || '' = :app_id
    RETURNING coalesce(length(body), 0)
""")


class Verified(NamedTuple):
    """A delivery as it is kept, and the version of the workflow that judges it."""

    app_id: str
    workflow: str
    version: int
    address: str
    headers: str
    body: bytes
    replay_of: str | None = None
    actor: str | None = None


class Unverified(NamedTuple):
    id: str
    at: int
    outcome: str
    reason: str


def add(
    tx: Transaction, delivery: Verified, outcome: str, reason: str | None, run_uuid: str | None
) -> str:
    entry_id = new_uuid(tx.now)
    tx.weigh(delivery.body)
    tx.append(
        _ADD,
        id=entry_id,
        at=tx.now,
        outcome=outcome,
        reason=escape(reason),
        run_uuid=run_uuid,
        **delivery._asdict(),
    )
    return entry_id


def add_unverified(
    tx: Transaction, app_id: str, workflow: str, entries: Iterable[Unverified]
) -> None:
    for entry in entries:
        values = entry._asdict() | {"reason": escape(entry.reason)}
        tx.append(_ADD_UNVERIFIED, app_id=app_id, workflow=workflow, **values)
    tx.flush()
    tx.run(_TRIM_UNVERIFIED, app_id=app_id, workflow=workflow)


def get(tx: Transaction, app_id: str, entry_id: str) -> DeliveryEntry | None:
    return tx.get(
        DeliveryEntry, DeliveryEntry.id == escape(entry_id), DeliveryEntry.app_id == app_id
    )


def erase(tx: Transaction, app_id: str, entry_id: str) -> bool:
    """False if the app has no such entry."""
    row = tx.one(_ERASE, app_id=app_id, id=escape(entry_id))
    if row is not None:
        tx.weigh(range(row[0]))  # SQLite writes zeros over every byte of the body.
    return row is not None


def delete_older_than(tx: Transaction, cutoff_ms: int, limit: int) -> int:
    """Oldest first. Ids sort by time, so this reads no more of the index than it deletes."""
    old = DeliveryEntry.id < lowest_uuid(cutoff_ms)
    oldest = DeliveryEntry.select(DeliveryEntry.id).where(old).order_by(DeliveryEntry.id)
    return tx.change(DeliveryEntry.delete().where(DeliveryEntry.id.in_(oldest.limit(limit))))
