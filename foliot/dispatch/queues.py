"""Lets runs through as the places of their concurrency keys come free."""

from functools import partial

from foliot.dispatch.bad_rows import contained
from foliot.dispatch.duty import EngineDuty, seconds_until
from foliot.engine import topics, work
from foliot.store import places
from foliot.store.transaction import Transaction

_PER_TICK = 16


class Queues(EngineDuty):
    topics = (topics.QUEUES,)

    def work(self, tx: Transaction) -> float:
        if tx.is_tracing_fault:
            self._settle_one_by_one(tx)
        elif work.settle_queues(self.engine, tx, _PER_TICK):
            return 0
        return seconds_until(min((at for _, at in places.next_due(tx, 1)), default=None), tx.now)

    def _settle_one_by_one(self, tx: Transaction) -> None:
        for queue in places.due_queues(tx, _PER_TICK):
            with contained(tx, f"concurrency queue {queue}", partial(_postpone, tx, queue)):
                self.engine.settle(tx, queue)


def _postpone(tx: Transaction, queue: str, until: int) -> None:
    for place in places.due_in(tx, queue):
        places.update(tx, place.id, due_at=until)
