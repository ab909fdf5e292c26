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


def leave(tx: Transaction, run_id: int) -> list[Place]:
    """Returns the place that the run has left, if it had one."""
    held = (Place.run_id == run_id) & (Place.state != "leaving")
    left = tx.select(Place.select().where(held))
    update(tx, [place.id for place in left], state="leaving", due_at=tx.now)
    return left


def queue_held_by(tx: Transaction, run_id: int) -> str | None:
    place = tx.get(Place, Place.run_id == run_id, Place.state == "holding")
    return place.queue if place else None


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


def update(tx: Transaction, place_ids: list[int], *conditions: Any, **values: Any) -> None:
    if place_ids:
        tx.change(Place.update(**values).where(Place.id.in_(place_ids), *conditions))


def mark_seen(tx: Transaction, place_ids: list[int]) -> None:
    update(tx, place_ids, Place.state != "leaving", due_at=None, displaces=False)


def delete(tx: Transaction, place_ids: list[int]) -> None:
    if place_ids:
        tx.change(Place.delete().where(Place.id.in_(place_ids)))
