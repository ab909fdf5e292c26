"""A run's history."""

from dataclasses import dataclass

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.runs import Event

_INSERT = Statement("""
    INSERT INTO event (run_id, number, at, type, step, actor, detail)
    VALUES (:run_id, :number, :at, :type, :step, :actor, :detail)
""")


@dataclass(slots=True)
class NewEvent:
    number: int
    type: str
    step: str | None
    actor: str | None
    detail: str | None


def append(tx: Transaction, run_id: int, event: NewEvent) -> None:
    tx.append(
        _INSERT,
        run_id=run_id,
        number=event.number,
        at=tx.now,
        type=event.type,
        step=event.step,
        actor=event.actor,
        detail=event.detail,
    )


def latest(tx: Transaction, run_id: int, kind: str) -> Event | None:
    query = Event.select().where(Event.run == run_id, Event.type == kind)
    event: Event | None = tx.first(query.order_by(Event.number.desc()))
    return event
