"""Whatever is due by the clock: sleeps, timeouts, expiry, child runs and signal steps."""

from foliot.dispatch.duty import QueueDuty
from foliot.engine import topics, work
from foliot.store import queues
from foliot.store.dialect import Row
from foliot.store.records import TaskRef
from foliot.store.transaction import Transaction


class Timers(QueueDuty):
    topics = (topics.TIMERS,)
    queue = queues.TIMERS

    def serve(self, tx: Transaction, row: Row) -> bool:
        return work.fire_timer(self.engine, tx, TaskRef(*row))
