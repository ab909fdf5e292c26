"""A row that makes work raise is set aside for a minute, or it would hold up all behind it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import TypeVar

from foliot.common.clock import MINUTE
from foliot.engine.tasks.visits import TaskFault
from foliot.errors import Unavailable
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.db.writer import SKIPS_LOCKED
from foliot.store.runs import tasks
from foliot.store.runs.records import TaskRef

T = TypeVar("T")

log = logging.getLogger(__name__)

MOST_CONTAINED = 50  # Postgres slows every session once a transaction has over 64 savepoints.

_MESSAGE = "could not work on %s, and will try again in a minute"


def write_tracing_faults(store: Store, operation: Callable[[Transaction], T]) -> T:
    """If it raises, run it once more with `tx.is_tracing_fault`, so that it can tell the row."""

    def trace(tx: Transaction) -> T:
        tx.flush()
        tx.is_tracing_fault = True
        return operation(tx)

    try:
        return store.write(operation, SKIPS_LOCKED)
    except Unavailable:
        raise
    except Exception:
        # Postgres may refuse one task's write only while the next is being read.
        return store.write(trace, SKIPS_LOCKED)


def report_and_postpone(store: Store, fault: TaskFault) -> None:
    log.error(_MESSAGE, fault, exc_info=fault, extra={"step": fault.task.name})
    postpone_task(store, fault.task)


def postpone_task(store: Store, task: TaskRef) -> None:
    """Its run shows as stuck meanwhile."""
    store.write(lambda tx: tasks.note_fault(tx, task, tx.now + MINUTE))


@contextmanager
def contained(tx: Transaction, subject: str, postpone: Callable[[int], object]) -> Iterator[None]:
    """If the block raises, undo it alone, and give `postpone` the time of the next try."""
    try:
        with tx.savepoint():
            yield
    except Exception as error:
        if tx.is_passing(error):
            raise
        tx.on_commit(partial(log.error, _MESSAGE, subject, exc_info=error))
        postpone(tx.now + MINUTE)


class SetAside:
    """For rows with no due time that could be moved. Each process remembers its own."""

    def __init__(self) -> None:
        self._until: dict[str, int] = {}

    def current(self, tx: Transaction) -> set[str]:
        self._until = {key: until for key, until in self._until.items() if until > tx.now}
        return set(self._until)

    def on_failure(self, tx: Transaction, key: str, subject: str) -> AbstractContextManager[None]:
        def remember(until: int) -> None:
            tx.on_commit(lambda: self._until.update({key: until}))

        return contained(tx, subject, remember)
