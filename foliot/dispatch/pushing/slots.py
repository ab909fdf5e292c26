"""A process's push slots: who gets one, and when it is free again."""

import secrets
from abc import ABC, abstractmethod

from foliot.engine import topics
from foliot.engine.core import Engine
from foliot.engine.run import sizes
from foliot.engine.run.attempts import Result
from foliot.engine.run.task_body import Push
from foliot.engine.tasks import work
from foliot.fairness.budget import Budget
from foliot.fairness.owners import Owner
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction

MAX_BODY_BYTES = 256 * 1024 * 1024
"""Of the large tasks in flight. The small ones are bounded by the slots."""

KEEP_SLOT_MS = 500
"""While others wait, a run may hand its slot to its next task for this long.

That spares a quick run a trip through the queue for each step.
"""


class Outlet(ABC):
    def __init__(self, store: Store, engine: Engine, slots: int) -> None:
        self.holder = secrets.token_hex(8)
        self.slots = Budget(slots)
        self.bodies = Budget(MAX_BODY_BYTES)
        self.backlogged: set[str] = set()
        """Apps that have due pushes waiting in line."""
        self._store = store
        self._engine = engine
        self._held_since: dict[str, int] = {}
        self._handing_on: dict[int, int] = {}
        """While an answer is being recorded: its run, and since when that has had the slot."""

    @abstractmethod
    def send(self, push: Push) -> None:
        """Have it read with `body_of`, sent, given to `record`, and then to `release`."""

    def has_room(self, owner: Owner, size: int) -> bool:
        has_memory = not sizes.is_large(size) or self.bodies.has_room_for(owner, size)
        return has_memory and self.slots.has_room_for(owner)

    def reserve(
        self, tx: Transaction, owner: Owner, token: str, size: int, *, run_id: int, in_turn: bool
    ) -> bool:
        since = tx.now
        if not in_turn and owner.app in self.backlogged:
            since = self._handing_on.pop(run_id, 0)
            if not 0 <= tx.now - since < KEEP_SLOT_MS:
                return False
        if not (self.has_room(owner, size) and self.slots.take(owner, token)):
            self.backlogged.add(owner.app)
            return False
        if sizes.is_large(size):
            self.bodies.take(owner, token, size, anyway=True)
        self._held_since[token] = since
        tx.on_rollback(lambda: self._forget(token))
        return True

    def body_of(self, push: Push) -> bytes | None:
        """None if a repair has ended the attempt already."""
        return push.task.body or self._store.read(lambda tx: self._engine.task_body(tx, push.task))

    def record(self, tx: Transaction, push: Push, result: Result) -> None:
        ref, token = push.task.ref, push.task.token
        # Freed first, so that the run's next step can be leased into it.
        self.slots.release(token)
        self.bodies.release(token)
        tx.on_rollback(lambda: self.slots.take(push.owner, token, anyway=True))
        self._handing_on = {ref.run_id: self._held_since.get(token, 0)}
        try:
            work.end_push(self._engine, tx, ref, token, result)
        finally:
            self._handing_on = {}

    def release(self, push: Push) -> None:
        self._forget(push.task.token)
        if self.backlogged:
            self._store.wakeups.wake(topics.PUSHES)

    def _forget(self, token: str) -> None:
        self.slots.release(token)
        self.bodies.release(token)
        self._held_since.pop(token, None)


class HeldPushes(Outlet):
    """Sends nothing, and keeps each push for a test to answer."""

    def __init__(self, store: Store, engine: Engine, slots: int) -> None:
        super().__init__(store, engine, slots)
        self.sent: list[Push] = []

    def send(self, push: Push) -> None:
        self.sent.append(push)

    def answer(self, push: Push, result: Result) -> None:
        self.sent.remove(push)
        try:
            self._store.write(lambda tx: self.record(tx, push, result))
        finally:
            self.release(push)
