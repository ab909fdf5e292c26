"""Concurrency keys: letting waiting runs through, in order, as places come free."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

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
_REPLACED = Intervention("server:concurrency", "a newer run with its key replaced it")


class _Unfinished(Exception):
    """A run is locked, or the turn is over. The queue stays due."""


def settle(tx: Transaction, catalog: Catalog, queue: str, edit: Edit) -> bool:
    """Bring one queue up to date. Whatever is left undone stays due. Returns whether it moved."""
    if not tx.try_lock(f"queue {queue}"):
        return False
    settling = _Settling(tx, catalog, queue, edit)
    try:
        return settling.finish()
    except _Unfinished:
        return settling.handled > 0


class _Settling:
    def __init__(self, tx: Transaction, catalog: Catalog, queue: str, edit: Edit) -> None:
        self._tx = tx
        self._catalog = catalog
        self._queue = queue
        self._edit = edit
        self.handled = 0

    def finish(self) -> bool:
        tx = self._tx
        due = concurrency.due_in(tx, self._queue)
        seen = [place.id for place in due if place.state != "leaving"]
        arrivals = (place for place in due[::-1] if place.displaces and place.state == "waiting")
        newest = next(arrivals, None)
        replaces = newest is not None and self._replaces(newest)
        if newest and replaces:
            self._displace(newest, _REPLACED, holders_too=True)
            due = concurrency.due_in(tx, self._queue)
        # Freed places are deleted last: if this stops half way, their rows keep the queue due.
        freed = [place.id for place in due if place.state == "leaving" and _is_vacated(tx, place)]
        self._fill(concurrency.count_under_way(tx, self._queue) - len(freed))
        if newest and not replaces:
            self._displace(newest, _SUPERSEDED, holders_too=False)
        concurrency.mark_seen(tx, seen)
        concurrency.delete(tx, freed)
        return bool(self.handled or due)

    def _replaces(self, place: Place) -> bool:
        record = runs.get(self._tx, place.run_id)
        if record is None:
            return False
        rule = self._catalog.version(self._tx, record.version_id).workflow.concurrency
        return rule is not None and rule.queue == "replace"

    def _fill(self, under_way: int) -> None:
        while first := concurrency.first_waiting(self._tx, self._queue):
            waiter = runs.get(self._tx, first.run_id)
            if waiter is None or under_way >= self._catalog.concurrency_in_force(self._tx, waiter):
                return
            under_way += self._change(first, partial(_let_through, self._tx, place=first))

    def _displace(self, newest: Place, by: Intervention, *, holders_too: bool) -> None:
        most = _RUNS_AT_A_TIME + 1  # If there are too many, the last one raises `_Unfinished`.
        for place in concurrency.displaced_by(self._tx, newest, holders_too=holders_too, most=most):
            self._change(place, partial(actions.cancel, by=by))

    def _change(self, place: Place, act: Callable[[Run], object]) -> bool:
        """False if the run left its place just before it was locked."""
        tx = self._tx
        if self.handled >= (_FEW_RUNS if tx.is_turn_over else _RUNS_AT_A_TIME):
            raise _Unfinished
        record = runs.lock(tx, place.run_id, wait=False)
        if record is None:
            raise _Unfinished
        self.handled += 1
        if concurrency.state_of(tx, place.id) != place.state:
            return False
        with self._edit(record) as run:
            act(run)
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
