"""Whatever is due by the clock: sleeps, timeouts, expiry, child runs and signal steps."""

from foliot.dispatch.duty import EngineDuty, seconds_until
from foliot.engine import topics, work
from foliot.store import queues
from foliot.store.transaction import Transaction

_PER_TICK = 64


class Timers(EngineDuty):
    topics = (topics.TIMERS,)

    def work(self, tx: Transaction) -> float:
        if work.fire_timers(self.engine, tx, _PER_TICK):
            return 0
        return seconds_until(queues.next_timer(tx), tx.now)
