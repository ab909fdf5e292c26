"""The loop around a background duty. Nothing that a duty raises ends it."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import islice
from typing import ClassVar

from foliot.common.clock import SECOND
from foliot.dispatch.bad_rows import MOST_CONTAINED, report_and_postpone, write_tracing_faults
from foliot.engine.core import Engine
from foliot.engine.tasks.turns import Turns
from foliot.engine.tasks.visits import TaskFault
from foliot.errors import Unavailable
from foliot.fairness.owners import current_owner, outside_any_app
from foliot.store.db.database import Store
from foliot.store.db.dialect import Row
from foliot.store.db.transaction import Transaction
from foliot.store.db.wakeups import POLL_SECONDS
from foliot.store.flow.due_work import DueWork

log = logging.getLogger(__name__)

CONTENDED_SECONDS = 0.02
"""How soon to look again at work that is due but locked by another process."""


class Duty(ABC):
    topics: ClassVar[tuple[str, ...]] = ()
    """What wakes it early."""

    def __init__(self, store: Store) -> None:
        self.store = store

    @abstractmethod
    def tick(self) -> float:
        """Do a bounded amount of work, and return the seconds until there may be more."""

    def run_for_ever(self) -> None:
        current_owner.set(outside_any_app(type(self).__name__))
        with self.store.wakeups.watch(*self.topics) as woken:
            while True:
                woken.clear()
                pause = self._safe_tick()
                if pause == POLL_SECONDS:
                    # Idle duties wake at the same moment, and so share one transaction.
                    pause -= time.monotonic() % POLL_SECONDS
                if pause:
                    woken.wait(pause)

    def _safe_tick(self) -> float:
        try:
            try:
                return self.tick()
            except TaskFault as fault:
                report_and_postpone(self.store, fault)
                return CONTENDED_SECONDS
        except Unavailable:
            pass
        except Exception:
            log.exception("%s failed", type(self).__name__)
        return POLL_SECONDS


class EngineDuty(Duty):
    """A duty whose tick is one write, which skips rows that another process has locked."""

    def __init__(self, store: Store, engine: Engine) -> None:
        super().__init__(store)
        self.engine = engine

    @abstractmethod
    def work(self, tx: Transaction) -> float: ...

    def tick(self) -> float:
        return write_tracing_faults(self.store, self.work)


class TurnsDuty(EngineDuty):
    """Works through one kind of due work, with apps and workflows taking turns."""

    due: ClassVar[DueWork]

    def __init__(self, store: Store, engine: Engine) -> None:
        super().__init__(store, engine)
        self._turns = Turns(self.due, engine.owners)

    @abstractmethod
    def serve(self, tx: Transaction, row: Row) -> bool:
        """False if it could do nothing, because another process is at it."""

    def work(self, tx: Transaction) -> float:
        heads, has_moved = self.due.earliest_heads(tx), False
        most = self.store.batch_size(MOST_CONTAINED)
        for turn in islice(self._turns.order(tx, heads, most), most):
            has_moved |= self.serve(tx, turn.row)
            self._turns.note_served(turn)
            if tx.is_turn_over:
                return 0
        return 0 if has_moved else seconds_until(min(heads.values(), default=None), tx.now)


def tick_each(duties: Iterable[Duty]) -> bool:
    """One round, for a test that has no background. Returns whether any had work to do."""
    return 0 in [duty.tick() for duty in duties]


def seconds_until(due_at: int | None, now: int) -> float:
    if due_at is None:
        return POLL_SECONDS
    return CONTENDED_SECONDS if due_at <= now else min(POLL_SECONDS, (due_at - now) / SECOND)
