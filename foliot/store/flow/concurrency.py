"""The queues of concurrency keys. Joining or leaving takes no lock: it marks the queue as due."""

from typing import Any, NamedTuple

from peewee import fn

from foliot.store.db.text import digest
from foliot.store.db.transaction import Transaction
from foliot.store.flow import limits
from foliot.store.models.flow import Place
from foliot.store.models.runs import Run
from foliot.store.search import run_indexes


class Arrival(NamedTuple):
    queue: str
    key: str | None
    displaces: bool


def queue_of(app_id: str, workflow: str, key: str) -> str:
    return digest(f"{app_id}/{workflow}/{key}")


def join(tx: Transaction, arrival: Arrival, line: str, run_id: int) -> None:
    tx.change(
        Place.insert(
            queue=arrival.queue,
            key=arrival.key and limits.shortened(arrival.key),
            run_id=run_id,
            state="waiting",
            line=line,
            displaces=arrival.displaces,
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
    join(tx, Arrival(place.queue, place.key, displaces=False), place.line, place.run_id)


def hasten_workflow(tx: Transaction, app_id: str, workflow: str) -> None:
    """Have every queue looked at in which a run of this workflow waits."""
    running = run_indexes.not_completed("running", app_id).conditions
    holders = Run.select(Run.id).where(*running, Run.workflow == workflow, Run.place == "holding")
    behind = Place.alias()
    waiting = behind.select(behind.id).where(behind.queue == Place.queue, behind.state == "waiting")
    full = Place.select(Place.id).where(Place.run_id.in_(holders), fn.EXISTS(waiting))
    # One that is locked is being left, which makes its queue due anyway.
    free = tx.locking(full, skip_locked=True)
    tx.change(Place.update(due_at=tx.now).where(Place.id.in_(free)))


def due_in(tx: Transaction, queue: str) -> list[Place]:
    due = tx.select(Place.select().where(Place.due_at <= tx.now, Place.queue == queue))
    return sorted(due, key=lambda place: place.id)


def count_under_way(tx: Transaction, queue: str) -> int:
    under_way = (Place.queue == queue) & Place.state.in_(("holding", "leaving"))
    count: int = tx.first(Place.select(fn.COUNT(Place.id)).where(under_way).tuples())[0]
    return count


def displaced_by(tx: Transaction, newest: Place, *, holders_too: bool, most: int) -> list[Place]:
    """Not those of runs that are being undone, which a cancel would leave as they are."""
    undoing = Run.select(Run.id).where(Run.id == Place.run_id, Run.undoing.is_null(False))
    of_queue = Place.select().where(Place.queue == newest.queue, ~fn.EXISTS(undoing))
    waiting = of_queue.where(Place.state == "waiting", Place.id < newest.id)
    # On Postgres a holder may have the higher id, and have been committed first.
    kinds = [of_queue.where(Place.state == "holding")] * holders_too + [waiting]
    return [place for kind in kinds for place in tx.select(kind.order_by(Place.id).limit(most))]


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
