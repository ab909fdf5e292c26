"""Brings a pause or a resume to the rest of its tasks, where there were too many for one turn."""

from foliot.dispatch.duty import CONTENDED_SECONDS, EngineDuty
from foliot.engine import pausing, topics
from foliot.engine.core import Engine
from foliot.fairness.rota import Rota
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.db.wakeups import POLL_SECONDS
from foliot.store.flow import pauses


class Pauses(EngineDuty):
    topics = (topics.PAUSES,)

    def __init__(self, store: Store, engine: Engine) -> None:
        super().__init__(store, engine)
        self._rota = Rota()

    def work(self, tx: Transaction) -> float:
        waiting = {}
        for app_id, workflow, step in pauses.under_way(tx):
            owner = self.engine.owners.of(tx, app_id, workflow)
            waiting[owner] = [(owner, step)]
        for owner, step in self._rota.in_turn(waiting):
            self._rota.note_served(owner)
            has_moved = pausing.carry_on(tx, owner.app, owner.workflow, step)
            return 0 if has_moved else CONTENDED_SECONDS
        return POLL_SECONDS
