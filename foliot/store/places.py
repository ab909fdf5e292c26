"""The queues of concurrency keys. Joining or leaving takes no lock: it marks the queue as due."""

from typing import Any

from peewee import fn

from foliot.store.models.flow import Place
from foliot.store.transaction import Statement, Transaction

_DUE = Statement("""
    SELECT queue, due_at FROM place WHERE due_at IS NOT NULL ORDER BY due_at LIMIT :limit
""")


def join(tx: Transaction, queue: str, run_id: int, capacity: int, *, displaces: bool) -> None:
    tx.change(
        Place.insert(
            queue=queue,
            run_id=run_id,
            state="waiting",
            capacity=capacity,
            displaces=displaces,
            due_at=tx.now,
        )
    )


def of_run(tx: Transaction, run_id: int) -> Place | None:
    """The place that it holds or is waiting for."""
    return tx.get(Place, Place.run_id == run_id, Place.state != "leaving")


def leave(tx: Transaction, place: Place) -> None:
    update(tx, place.id, state="leaving", due_at=tx.now)


def hasten(tx: Transaction, place_id: int) -> None:
    """Not if it is locked: waiting could deadlock, and it is due within a second anyway."""
    place = Place.select(Place.id).where(Place.id == place_id)
    if tx.first(tx.locking(place, skip_locked=True)):
        update(tx, place_id, due_at=tx.now)


def send_to_back(tx: Transaction, place: Place) -> None:
    delete(tx, [place.id])
    join(tx, place.queue, place.run_id, place.capacity, displaces=False)


def due_queues(tx: Transaction, limit: int) -> list[str]:
    """Each once, earliest first."""
    return list({queue: None for queue, due_at in next_due(tx, limit) if due_at <= tx.now})


def next_due(tx: Transaction, limit: int) -> list[tuple[str, int]]:
    """Queues with the time at which each is due, earliest first. One may come more than once."""
    return [(row[0], row[1]) for row in tx.run(_DUE, limit=limit)]


def due_in(tx: Transaction, queue: str) -> list[Place]:
    # Only the partial index is narrow: the queue itself may be long.
    due = tx.select(Place.select().where(Place.due_at <= tx.now, Place.queue.concat("") == queue))
    return sorted(due, key=lambda place: place.id)


def count_under_way(tx: Transaction, queue: str) -> int:
    under_way = (Place.queue == queue) & Place.state.in_(("holding", "leaving"))
    count: int = tx.first(Place.select(fn.COUNT(Place.id)).where(under_way).tuples())[0]
    return count


def first_waiting(tx: Transaction, queue: str) -> Place | None:
    waiting = Place.select().where(Place.queue == queue, Place.state == "waiting")
    place: Place | None = tx.first(waiting.order_by(Place.id))
    return place


def state_of(tx: Transaction, place_id: int) -> str | None:
    place = tx.get(Place, Place.id == place_id)
    return place.state if place else None


def update(tx: Transaction, place_id: int, **values: Any) -> None:
    tx.change(Place.update(**values).where(Place.id == place_id))


def mark_seen(tx: Transaction, place_ids: list[int]) -> None:
    if place_ids:
        # One that is locked is being left, and waiting for that could deadlock.
        staying = Place.select(Place.id).where(Place.id.in_(place_ids), Place.state != "leaving")
        free = tx.locking(staying, skip_locked=True)
        tx.change(Place.update(due_at=None, displaces=False).where(Place.id.in_(free)))


def delete(tx: Transaction, place_ids: list[int]) -> None:
    if place_ids:
        tx.change(Place.delete().where(Place.id.in_(place_ids)))
