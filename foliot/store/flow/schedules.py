"""When each scheduled workflow next starts a run."""

from typing import Any

from foliot.store.db.text import escape
from foliot.store.db.transaction import Transaction
from foliot.store.models.flow import Schedule


def _of(app_id: str, workflow: str) -> Any:
    return (Schedule.app_id == app_id) & (Schedule.workflow == escape(workflow))


def get(tx: Transaction, app_id: str, workflow: str, *, lock: bool = False) -> Schedule | None:
    return tx.get(Schedule, _of(app_id, workflow), lock=lock)


def add(tx: Transaction, app_id: str, workflow: str, **values: Any) -> None:
    tx.change(Schedule.insert(app_id=app_id, workflow=workflow, **values))


def update(tx: Transaction, schedule: Schedule, **values: Any) -> None:
    tx.change(Schedule.update(**values).where(_of(schedule.app_id, schedule.workflow)))


def remove(tx: Transaction, app_id: str, workflow: str) -> None:
    tx.change(Schedule.delete().where(_of(app_id, workflow)))


def lock_if_due(tx: Transaction, app_id: str, workflow: str) -> Schedule | None:
    due = Schedule.select().where(_of(app_id, workflow), Schedule.next_at <= tx.now)
    row: Schedule | None = tx.first(tx.locking(due, skip_locked=True))
    return row
