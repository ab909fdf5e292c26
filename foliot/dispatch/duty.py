"""The loop around a background duty. Nothing that a duty raises ends it."""

import logging
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import ClassVar

from foliot.clock import MINUTE, SECOND
from foliot.engine.core import Engine
from foliot.engine.work import TaskFault
from foliot.errors import Unavailable
from foliot.store import queues
from foliot.store.database import Store
from foliot.store.transaction import Transaction
from foliot.store.wakeups import POLL_SECONDS
from foliot.store.writer import SKIPS_LOCKED

log = logging.getLogger(__name__)

CONTENDED_SECONDS = 0.02
"""How soon to look again at work that is due but locked by another process."""


class Duty(ABC):
    topics: ClassVar[tuple[str, ...]] = ()
    """What wakes it early."""

    def __init__(self, store: Store) -> None:
        self.store = store

    @abstractmethod
    def tick(self) -> float:
        """Do a bounded amount of work, and return the seconds until there may be more."""

    def run_for_ever(self) -> None:
        with self.store.wakeups.watch(*self.topics) as woken:
            while True:
                woken.clear()
                if pause := self._safe_tick():
                    woken.wait(pause)

    def _safe_tick(self) -> float:
        try:
            return self.tick()
        except Unavailable:
            pass
        except TaskFault as fault:
            log.exception("%s could not work on %s", type(self).__name__, fault)
            task = fault.task
            # Otherwise it would stay at the head of its queue, and hold up all behind it.
            with suppress(Exception):
                self.store.write(lambda tx: queues.postpone(tx, task, tx.now + MINUTE))
            return CONTENDED_SECONDS
        except Exception:
            log.exception("%s failed", type(self).__name__)
        return POLL_SECONDS


class EngineDuty(Duty):
    """A duty whose tick is one write that waits for no lock."""

    def __init__(self, store: Store, engine: Engine) -> None:
        super().__init__(store)
        self.engine = engine

    @abstractmethod
    def work(self, tx: Transaction) -> float: ...

    def tick(self) -> float:
        try:
            return self.store.write(self.work, SKIPS_LOCKED)
        except Unavailable:
            raise
        except Exception:
            # Postgres may refuse one task's write only while the next is being read.
            return self.store.write(self._trace_fault, SKIPS_LOCKED)

    def _trace_fault(self, tx: Transaction) -> float:
        tx.flush()
        tx.is_tracing_fault = True
        return self.work(tx)


def seconds_until(due_at: int | None, now: int) -> float:
    if due_at is None:
        return POLL_SECONDS
    return CONTENDED_SECONDS if due_at <= now else min(POLL_SECONDS, (due_at - now) / SECOND)
