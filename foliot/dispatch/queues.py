"""Lets runs through as the places of their concurrency keys come free."""

from foliot.dispatch.duty import EngineDuty, seconds_until
from foliot.engine import topics, work
from foliot.store import places
from foliot.store.transaction import Transaction

_PER_TICK = 16


class Queues(EngineDuty):
    topics = (topics.QUEUES,)

    def work(self, tx: Transaction) -> float:
        if work.settle_queues(self.engine, tx, _PER_TICK):
            return 0
        return seconds_until(min((at for _, at in places.next_due(tx, 1)), default=None), tx.now)
