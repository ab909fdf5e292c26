"""Where pushes leave the engine: a process's slots for them, and who gets one."""

import secrets
from collections.abc import Callable

from msgspec import Struct

from foliot.engine.values import sizes
from foliot.engine.values.task_body import Started
from foliot.fairness.budget import Budget
from foliot.fairness.owners import Owner
from foliot.store.db.transaction import Transaction
from foliot.store.runs.records import Handler

MAX_BODY_BYTES = 256 * 1024 * 1024
"""For the large tasks in flight together. The small ones are bounded by the number of slots."""

KEEP_SLOT_MS = 500
"""While others wait, a run may hand its slot on to its next task for this long.

That spares a quick run from waiting in line again for each step.
"""


class Push(Struct, frozen=True):
    task: Started
    owner: Owner
    run_uuid: str
    task_id: str
    timeout_seconds: float
    """How long to wait for the answer."""
    handler: Handler


class Outlet:
    """A push is leased only if it gets a slot here. Until the outlet is opened, none does."""

    def __init__(self, slots: int) -> None:
        self.holder = secrets.token_hex(8)
        """This process's name on the pushes that it has in flight."""
        self.slots = Budget(slots)
        self.bodies = Budget(MAX_BODY_BYTES)
        self.backlogged: set[str] = set()
        """Apps that have due pushes waiting in line."""
        self.is_open = False
        self._held_since: dict[str, int] = {}
        self._handing_on: dict[int, int] = {}

    def open(self, send: Callable[[Push], None]) -> None:
        """`send` gets each push once its lease is committed, and must see to its `release`."""
        self.send, self.is_open = send, True

    def close(self) -> None:
        """Lease no more. What is leased already is still sent."""
        self.is_open = False

    def has_room(self, owner: Owner, size: int) -> bool:
        has_memory = not sizes.is_large(size) or self.bodies.has_room_for(owner, size)
        return has_memory and self.slots.has_room_for(owner)

    def reserve(
        self, tx: Transaction, owner: Owner, token: str, size: int, *, run_id: int, in_turn: bool
    ) -> bool:
        """`in_turn` is false for a task that has only now become ready, and is not in line yet."""
        since = tx.now
        if not in_turn and owner.app in self.backlogged:
            since = self._handing_on.pop(run_id, 0)
            if not 0 <= tx.now - since < KEEP_SLOT_MS:
                return False
        if not self.has_room(owner, size):
            self.backlogged.add(owner.app)
            return False
        self.slots.take(owner, token, anyway=True)
        if sizes.is_large(size):
            self.bodies.take(owner, token, size, anyway=True)
        self._held_since[token] = since
        tx.on_rollback(lambda: self.release(token))
        return True

    def hand_on(self, tx: Transaction, push: Push) -> None:
        """While a push's answer is recorded, its slot is free for the run's next task."""
        token = push.task.token
        self._handing_on = {push.task.ref.run_id: self._held_since.get(token, 0)}
        self.slots.release(token)
        self.bodies.release(token)
        tx.on_rollback(lambda: self.slots.take(push.owner, token, anyway=True))

    def stop_handing_on(self) -> None:
        self._handing_on.clear()

    def release(self, token: str) -> None:
        self.slots.release(token)
        self.bodies.release(token)
        self._held_since.pop(token, None)
