"""A run's history."""

from collections.abc import Iterable

from msgspec import Struct

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.runs import Event

_INSERT = Statement("""
    INSERT INTO event (run_id, number, at, type, step, actor, detail)
    VALUES (:run_id, :number, :at, :type, :step, :actor, :detail)
""")


class NewEvent(Struct):
    number: int
    type: str
    step: str | None
    actor: str | None
    detail: str | None


def append(tx: Transaction, run_id: int, events: Iterable[NewEvent]) -> None:
    for new in events:
        tx.put(_INSERT, (run_id, new.number, tx.now, new.type, new.step, new.actor, new.detail))


def latest(tx: Transaction, run_id: int, kind: str) -> Event | None:
    query = Event.select().where(Event.run == run_id, Event.type == kind)
    event: Event | None = tx.first(query.order_by(Event.number.desc()))
    return event
