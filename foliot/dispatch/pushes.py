"""Leases the pushes that are due: retries, and whatever found no slot when it became ready."""

from foliot.dispatch.duty import Duty, seconds_until
from foliot.dispatch.sender import Sender
from foliot.engine import topics, work
from foliot.engine.core import Engine
from foliot.store import queues
from foliot.store.database import Store
from foliot.store.transaction import Transaction
from foliot.store.writer import SKIPS_LOCKED

_PER_APP = 32
_PER_TICK = 128


class Pushes(Duty):
    topics = (topics.PUSHES,)

    def __init__(self, store: Store, engine: Engine, sender: Sender) -> None:
        super().__init__(store)
        self._engine = engine
        self._sender = sender

    def tick(self) -> float:
        return self.store.write(self._lease, SKIPS_LOCKED)

    def _lease(self, tx: Transaction) -> float:
        if self._engine.outlet is None:
            return seconds_until(None, tx.now)
        slots = self._sender.slots
        heads = queues.push_heads(tx)
        due = [app_id for app_id, due_at in heads.items() if due_at <= tx.now]
        self._sender.backlogged = set(due)
        leased = 0
        for app_id in sorted(due, key=lambda app_id: (slots.held_by(app_id), heads[app_id])):
            if room := min(slots.room_for(app_id), _PER_APP, _PER_TICK - leased):
                leased += work.lease_pushes(self._engine, tx, app_id, room)
            else:
                del heads[app_id]  # The end of a push will wake us.
        return 0 if leased else seconds_until(min(heads.values(), default=None), tx.now)
