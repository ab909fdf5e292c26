"""Leases the pushes that are due: retries, and whatever found no slot when it became ready."""

import time

from foliot.clock import SECOND
from foliot.dispatch.duty import EngineDuty, seconds_until
from foliot.dispatch.pace import Pace
from foliot.dispatch.sender import Sender
from foliot.engine import topics, work
from foliot.engine.core import Engine
from foliot.store import queues
from foliot.store.database import Store
from foliot.store.gates import app_of
from foliot.store.transaction import Transaction

_PER_LANE = 32
_PER_TICK = 128


class Pushes(EngineDuty):
    topics = (topics.PUSHES,)

    def __init__(self, store: Store, engine: Engine, sender: Sender) -> None:
        super().__init__(store, engine)
        self._sender = sender
        self._pace = Pace()

    def work(self, tx: Transaction) -> float:
        if self.engine.outlet is None:
            return seconds_until(None, tx.now)
        slots, pace = self._sender.slots, self._pace
        heads = queues.push_heads(tx)
        due = [lane for lane, due_at in heads.items() if due_at <= tx.now]
        self._sender.backlogged = {app_of(lane) for lane in due}
        pace.begin(tx.now, slots.newly_taken(), self._sender.backlogged)
        leased = 0
        for lane in sorted(due, key=lambda lane: (slots.held_by(app_of(lane)), heads[lane])):
            app_id = app_of(lane)
            if not (free := min(slots.room_for(app_id), _PER_LANE, _PER_TICK - leased)):
                del heads[lane]  # The end of a push will wake us.
            elif not (room := pace.room_for(app_id, free)):
                heads[lane] = pace.resumes_at
            else:
                count = work.lease_pushes(self.engine, tx, lane, room)
                pace.note_leased(app_id, count)
                leased += count
        if not leased:
            return seconds_until(min(heads.values(), default=None), tx.now)
        slots.newly_taken()  # The pace has counted these.
        # This duty comes last in its group, so little but the commit is left.
        done_at = time.monotonic()
        tx.on_commit(lambda: pace.note_commit((time.monotonic() - done_at) * SECOND))
        return 0
