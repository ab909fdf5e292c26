"""Concurrency keys: letting waiting runs through, in order, as places come free."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from foliot.common.clock import SECOND
from foliot.engine.catalog import Catalog
from foliot.engine.repairs import actions, replan
from foliot.engine.repairs.intervention import Intervention
from foliot.engine.run.rows import limit_of_place
from foliot.engine.run.run import Run
from foliot.store.db.transaction import Transaction
from foliot.store.flow import concurrency, limits
from foliot.store.models.flow import Place
from foliot.store.runs import runs
from foliot.store.runs.records import RunRecord

Edit = Callable[[RunRecord], AbstractContextManager[Run]]

_RUNS_AT_A_TIME = 64
_FEW_RUNS = 4
_SUPERSEDED = Intervention("server:concurrency", "a newer run took its place in the queue")


def settle(tx: Transaction, catalog: Catalog, queue: str, edit: Edit) -> bool:
    """Bring one queue up to date. Whatever is left undone stays due. Returns whether it moved."""
    if not tx.try_lock(f"queue {queue}"):
        return False
    due = concurrency.due_in(tx, queue)
    newest = max((p.id for p in due if p.displaces and p.state == "waiting"), default=0)
    leaving = [place for place in due if place.state == "leaving"]
    seen = [place.id for place in due if place.state != "leaving"]
    # Places that came free stay until the end, as the reminder that this is unfinished.
    freed = [place.id for place in leaving if _is_vacated(tx, place)]
    under_way = concurrency.count_under_way(tx, queue) - len(freed)
    for handled in range(_RUNS_AT_A_TIME):
        if handled >= _FEW_RUNS and tx.is_turn_over:
            break
        first = concurrency.first_waiting(tx, queue)
        waiter = runs.get(tx, first.run_id) if first else None
        has_room = waiter is not None and under_way < catalog.concurrency_in_force(tx, waiter)
        # One that has work to undo cannot be displaced, and waits its turn to undo it.
        is_displaced = first and waiter and first.id < newest and not waiter.undoing
        if first is None or not (has_room or is_displaced):
            concurrency.mark_seen(tx, seen)
            concurrency.delete(tx, freed)
            return bool(handled or due)
        record = runs.lock(tx, first.run_id, wait=False)
        if record is None:
            return handled > 0
        # It may have been cancelled just before it was locked.
        if concurrency.state_of(tx, first.id) == "waiting":
            with edit(record) as run:
                if has_room:
                    _let_through(tx, run, first)
                else:
                    actions.cancel(run, _SUPERSEDED)
            under_way += has_room
    return True


def _is_vacated(tx: Transaction, place: Place) -> bool:
    """A cancelled run keeps its place while an attempt of its is still out."""
    busy_until = limits.busy_until(tx, limit_of_place(place.id))
    if busy_until is not None:
        concurrency.update(tx, place.id, due_at=min(busy_until, tx.now + SECOND))
    return busy_until is None


def _let_through(tx: Transaction, run: Run, place: Place) -> None:
    concurrency.update(tx, place.id, state="holding")
    run.record.place = "holding"
    run.note("run_admitted")
    replan.recount(run)
