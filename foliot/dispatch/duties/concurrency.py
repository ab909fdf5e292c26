"""Lets runs through as the places of their concurrency keys come free."""

from functools import partial

from foliot.dispatch.bad_rows import contained
from foliot.dispatch.duty import TurnsDuty
from foliot.engine import topics
from foliot.store.db.dialect import Row
from foliot.store.db.transaction import Transaction
from foliot.store.flow import concurrency, due_work


class ConcurrencyQueues(TurnsDuty):
    topics = (topics.CONCURRENCY,)
    due = due_work.PLACES

    def serve(self, tx: Transaction, row: Row) -> bool:
        [name] = row
        if not tx.is_tracing_fault:
            return self.engine.settle(tx, name)
        with contained(tx, f"concurrency queue {name}", partial(_postpone, tx, name)):
            self.engine.settle(tx, name)
        return True


def _postpone(tx: Transaction, queue: str, until: int) -> None:
    for place in concurrency.due_in(tx, queue):
        concurrency.update(tx, place.id, due_at=until)
