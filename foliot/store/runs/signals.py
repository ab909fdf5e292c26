"""Signals, kept with their run until a wait takes them."""

from collections.abc import Collection

from peewee import fn

from foliot.store.db.text import digest
from foliot.store.db.transaction import Transaction
from foliot.store.models.runs import Signal


def _stored(run_id: int) -> object:
    return (Signal.run == run_id) & ~Signal.taken


def was_sent(tx: Transaction, run_id: int, name: str, idempotency_key: str) -> bool:
    query = Signal.select(Signal.number).where(
        Signal.run == run_id,
        Signal.name == name,
        Signal.idempotency_digest == digest(idempotency_key),
    )
    return tx.first(query) is not None


def count_stored(tx: Transaction, run_id: int) -> int:
    count: int = tx.first(Signal.select(fn.COUNT(Signal.number)).where(_stored(run_id)).tuples())[0]
    return count


def add(
    tx: Transaction, run_id: int, number: int, name: str, payload: str, idempotency_key: str | None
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
        )
    )


def take_oldest(tx: Transaction, run_id: int, names: Collection[str]) -> tuple[str, str] | None:
    """The signal's name and payload. Its row stays, to remember the idempotency key."""
    query = Signal.select().where(_stored(run_id), Signal.name.in_(list(names)))
    signal = tx.first(query.order_by(Signal.number))
    if signal is None:
        return None
    taken = Signal.update(taken=True, payload="null")
    tx.change(taken.where(Signal.run == run_id, Signal.number == signal.number))
    return signal.name, signal.payload


def drop_stored(tx: Transaction, run_id: int, names: Collection[str]) -> None:
    tx.change(Signal.delete().where(_stored(run_id), Signal.name.in_(list(names))))
