"""This process's heartbeat, and the rescue of pushes whose process has none."""

import logging

from foliot.clock import SECOND
from foliot.dispatch.duty import Duty
from foliot.dispatch.sender import Sender
from foliot.engine import work
from foliot.engine.core import Engine
from foliot.store import processes, queues
from foliot.store.database import Store
from foliot.store.transaction import Transaction
from foliot.store.writer import SKIPS_LOCKED

log = logging.getLogger(__name__)

BEAT_SECONDS = 2
SILENCE = 8 * SECOND
_PER_TICK = 128


class Rescue(Duty):
    def __init__(self, store: Store, engine: Engine, sender: Sender) -> None:
        super().__init__(store)
        self._engine = engine
        self._sender = sender
        self._judge_from = 0

    def tick(self) -> float:
        rescued = self.store.write(self._beat_and_rescue, SKIPS_LOCKED)
        if rescued:
            log.warning("%d pushes were cut off, and will be sent again", rescued)
        return 0 if rescued else BEAT_SECONDS

    def beat(self, tx: Transaction) -> None:
        processes.beat(tx, self._sender.holder)

    def resign(self, tx: Transaction) -> None:
        """Hand back whatever this process still holds, without waiting for its silence."""
        processes.remove(tx, self._sender.holder)
        held = [p for p in queues.pushes_in_flight(tx) if p.holder == self._sender.holder]
        work.interrupt_pushes(self._engine, tx, held)

    def _beat_and_rescue(self, tx: Transaction) -> int:
        me = self._sender.holder
        # Pushes are read first: a holder's heartbeat is always committed before its first push.
        in_flight = queues.pushes_in_flight(tx)
        seen = processes.last_seen(tx)
        if tx.now - seen.get(me, tx.now) > SILENCE // 2:
            # What kept us from the database may have kept the others too. Let them catch up.
            self._judge_from = tx.now + 2 * BEAT_SECONDS * SECOND
        alive = {
            process
            for process, seen_at in seen.items()
            if tx.now - seen_at <= SILENCE or tx.now < self._judge_from or process == me
        }
        self.beat(tx)
        for process in seen.keys() - alive:
            processes.remove(tx, process, unless_seen_after=seen[process])
        lost = [
            push
            for push in in_flight
            if (
                push.token not in self._sender.slots
                if push.holder == me
                else push.holder not in alive
            )
        ]
        return work.interrupt_pushes(self._engine, tx, lost[:_PER_TICK])
