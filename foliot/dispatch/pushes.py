"""Leases the pushes that are due: retries, and whatever found no slot when it became ready."""

from foliot.dispatch.duty import EngineDuty, seconds_until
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

    def work(self, tx: Transaction) -> float:
        if self.engine.outlet is None:
            return seconds_until(None, tx.now)
        slots = self._sender.slots
        heads = queues.push_heads(tx)
        due = [lane for lane, due_at in heads.items() if due_at <= tx.now]
        self._sender.backlogged = {app_of(lane) for lane in due}
        leased = 0
        for lane in sorted(due, key=lambda lane: (slots.held_by(app_of(lane)), heads[lane])):
            if room := min(slots.room_for(app_of(lane)), _PER_LANE, _PER_TICK - leased):
                leased += work.lease_pushes(self.engine, tx, lane, room)
            else:
                del heads[lane]  # The end of a push will wake us.
        return 0 if leased else seconds_until(min(heads.values(), default=None), tx.now)
