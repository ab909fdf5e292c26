"""Starts and stops a process's background duties."""

from contextlib import suppress

import gevent
from gevent.pool import Group

from foliot.dispatch.duties.child_params import ParamsChecks
from foliot.dispatch.duties.concurrency import ConcurrencyQueues
from foliot.dispatch.duties.pauses import Pauses
from foliot.dispatch.duties.schedules import Schedules
from foliot.dispatch.duties.timers import Timers
from foliot.dispatch.duty import Duty
from foliot.dispatch.pushing.due_pushes import Pushes
from foliot.dispatch.pushing.rescue import Rescue
from foliot.dispatch.pushing.sender import Sender
from foliot.engine import topics
from foliot.engine.core import Engine
from foliot.errors import Unavailable
from foliot.store.db.database import Store
from foliot.store.db.wakeups import POLL_SECONDS


def duties_of_runs(store: Store, engine: Engine) -> list[Duty]:
    """The duties that move runs on. A server loops over each; the fixture ticks them in turn."""
    duties = (Timers, ConcurrencyQueues, Schedules, ParamsChecks, Pauses, Pushes)
    return [duty(store, engine) for duty in duties]


class Dispatcher:
    def __init__(self, store: Store, engine: Engine, sender: Sender, *more_duties: Duty) -> None:
        self._store = store
        self._engine = engine
        self._sender = sender
        self._rescue = Rescue(store, engine)
        self._duties = [*duties_of_runs(store, engine), *more_duties]
        self._working = Group()
        self._heartbeat = Group()

    def start(self) -> None:
        self._working.spawn(self._open_outlet)
        for duty in self._duties:
            self._working.spawn(duty.run_for_ever)
        self._heartbeat.spawn(self._rescue.run_for_ever)

    def begin_stop(self) -> None:
        """Take on nothing new. The heartbeat goes on while pushes are in flight."""
        self._engine.outlet.close()
        self._working.kill(block=False)

    def stop(self, grace_seconds: float) -> None:
        self.begin_stop()
        self._working.join()
        self._engine.outlet.close()
        with suppress(Unavailable):
            # A commit that was under way may yet have leased something.
            self._store.write(lambda tx: None)
        self._sender.wait_for_pushes(grace_seconds)
        self._sender.close()
        self._heartbeat.kill()
        with suppress(Unavailable):
            self._store.write(self._rescue.resign)

    def _open_outlet(self) -> None:
        """The first heartbeat comes first, or other processes would take this one's pushes back."""
        while True:
            try:
                self._store.write(self._rescue.beat)
                break
            except Unavailable:
                gevent.sleep(POLL_SECONDS)
        self._engine.outlet.open(self._sender.send)
        self._store.wakeups.wake(topics.PUSHES)
