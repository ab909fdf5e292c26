"""Starts the runs of schedules."""

from foliot.dispatch.duty import EngineDuty, seconds_until
from foliot.engine import ticks
from foliot.store import schedules
from foliot.store.transaction import Transaction

_PER_TICK = 16


class Schedules(EngineDuty):
    def work(self, tx: Transaction) -> float:
        if ticks.fire_due(self.engine, tx, _PER_TICK):
            return 0
        return seconds_until(schedules.next_tick(tx), tx.now)
