"""Ends sleeps, waits that time out, and claimed or deferred attempts that expire."""

from foliot.dispatch.duty import Duty, seconds_until
from foliot.engine import topics, work
from foliot.engine.core import Engine
from foliot.store import queues
from foliot.store.database import Store
from foliot.store.transaction import Transaction
from foliot.store.writer import SKIPS_LOCKED

_PER_TICK = 64


class Timers(Duty):
    topics = (topics.TIMERS,)

    def __init__(self, store: Store, engine: Engine) -> None:
        super().__init__(store)
        self._engine = engine

    def tick(self) -> float:
        return self.store.write(self._fire, SKIPS_LOCKED)

    def _fire(self, tx: Transaction) -> float:
        if work.fire_timers(self._engine, tx, _PER_TICK):
            return 0
        return seconds_until(queues.next_timer(tx), tx.now)
