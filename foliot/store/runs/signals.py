"""Signals, kept with their run until a wait takes them."""

from collections.abc import Collection
from typing import Any, NamedTuple

from peewee import fn

from foliot.store.db.text import digest
from foliot.store.db.transaction import Transaction
from foliot.store.models.runs import Event, Signal


def _stored(run_id: int) -> object:
    return (Signal.run == run_id) & ~Signal.taken


def was_sent(tx: Transaction, run_id: int, name: str, idempotency_key: str) -> bool:
    query = Signal.select(Signal.number).where(
        Signal.run == run_id,
        Signal.name == name,
        Signal.idempotency_digest == digest(idempotency_key),
    )
    return tx.first(query) is not None


class Stored(NamedTuple):
    name: str
    address: str | None
    at: int
    actor: str | None


def stored(tx: Transaction, run_id: int) -> list[Stored]:
    """Those that no wait has taken, oldest first."""

    def of_event(column: Any) -> Any:
        return Event.select(column).where(Event.run == Signal.run, Event.number == Signal.number)

    query = Signal.select(Signal.name, Signal.address, of_event(Event.at), of_event(Event.actor))
    rows = tx.select(query.where(_stored(run_id)).order_by(Signal.number).tuples())
    return list(map(Stored._make, rows))


def count_stored(tx: Transaction, run_id: int) -> int:
    count: int = tx.first(Signal.select(fn.COUNT(Signal.number)).where(_stored(run_id)).tuples())[0]
    return count


def add(
    tx: Transaction,
    run_id: int,
    number: int,
    name: str,
    payload: str,
    idempotency_key: str | None,
    address: str | None,
) -> None:
    tx.weigh(payload)
    tx.change(
        Signal.insert(
            run=run_id,
            number=number,
            name=name,
            payload=payload,
            idempotency_digest=None if idempotency_key is None else digest(idempotency_key),
            taken=False,
            address=address,
        )
    )


def take_oldest(
    tx: Transaction, run_id: int, names: Collection[str], address: str
) -> tuple[str, str] | None:
    """The name and payload of a signal for the wait at `address`. One sent to it alone goes first.

    The row stays, to remember the idempotency key.
    """
    query = Signal.select().where(_stored(run_id), Signal.name.in_(list(names)))
    query = query.where(Signal.address.is_null() | (Signal.address == address))
    signal = tx.first(query.order_by(Signal.address.is_null(), Signal.number))
    if signal is None:
        return None
    taken = Signal.update(taken=True, payload="null")
    tx.change(taken.where(Signal.run == run_id, Signal.number == signal.number))
    return signal.name, signal.payload


def drop_stored(tx: Transaction, run_id: int, names: Collection[str]) -> None:
    tx.change(Signal.delete().where(_stored(run_id), Signal.name.in_(list(names))))
