"""Whatever is due by the clock: sleeps, timeouts, expiry, child runs and signal steps."""

from foliot.dispatch.duty import TurnsDuty
from foliot.engine import topics
from foliot.engine.tasks.timers import fire_timer
from foliot.store.db.dialect import Row
from foliot.store.db.transaction import Transaction
from foliot.store.flow import due_work
from foliot.store.runs.records import TaskRef


class Timers(TurnsDuty):
    topics = (topics.TIMERS,)
    due = due_work.TIMERS

    def serve(self, tx: Transaction, row: Row) -> bool:
        return fire_timer(self.engine, tx, TaskRef(*row))
