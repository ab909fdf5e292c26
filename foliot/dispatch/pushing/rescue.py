"""This process's heartbeat, and the rescue of pushes whose process has none."""

import logging

from foliot.common.clock import SECOND
from foliot.dispatch.bad_rows import MOST_CONTAINED, SetAside
from foliot.dispatch.duty import Duty
from foliot.engine.core import Engine
from foliot.engine.tasks.pushes import interrupt_pushes
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.db.writer import SKIPS_LOCKED
from foliot.store.flow import processes
from foliot.store.runs import tasks
from foliot.store.runs.records import HeldPush

log = logging.getLogger(__name__)

BEAT_SECONDS = 2
SILENCE = 8 * SECOND


class Rescue(Duty):
    def __init__(self, store: Store, engine: Engine) -> None:
        super().__init__(store)
        self._engine = engine
        self._outlet = engine.outlet
        self._judge_from = 0
        self._set_aside = SetAside()

    def tick(self) -> float:
        rescued = self.store.write(self._beat_and_rescue, SKIPS_LOCKED)
        if rescued:
            log.warning("%d pushes were cut off, and will be sent again", rescued)
        return 0 if rescued else BEAT_SECONDS

    def beat(self, tx: Transaction) -> None:
        processes.beat(tx, self._outlet.holder)

    def resign(self, tx: Transaction) -> None:
        """Hand back whatever this process still holds, without waiting for its silence."""
        processes.remove(tx, self._outlet.holder)
        held = [p for p in tasks.pushes_in_flight(tx) if p.holder == self._outlet.holder]
        self._interrupt(tx, held)

    def _beat_and_rescue(self, tx: Transaction) -> int:
        me = self._outlet.holder
        # Pushes are read first: a holder's heartbeat is always committed before its first push.
        in_flight = tasks.pushes_in_flight(tx)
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
                push.token not in self._outlet.slots
                if push.holder == me
                else push.holder not in alive
            )
        ]
        set_aside = self._set_aside.current(tx)
        return self._interrupt(tx, [p for p in lost if p.token not in set_aside][:MOST_CONTAINED])

    def _interrupt(self, tx: Transaction, pushes: list[HeldPush]) -> int:
        """One by one: a push that raises must not take the heartbeat down with it."""
        interrupted = 0
        for push in pushes:
            subject = f"step '{push.ref.name}' of run row {push.ref.run_id}"
            with self._set_aside.on_failure(tx, push.token, subject):
                count = interrupt_pushes(self._engine, tx, [push])
                tx.flush()
                interrupted += count
        return interrupted
