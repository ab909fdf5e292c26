"""A number of slots or bytes that apps share, so that none can take them all."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from gevent.event import Event

from foliot.fairness.owners import Group, Owner, current_owner
from foliot.fairness.rota import Rota


class Budget:
    """An app may take more while it holds less than is free, so one that is alone gets half.

    Several busy apps could still take everything between them. So the `reserve` goes only to apps
    that hold nothing, and one workspace cannot take the whole of it.

    An app's share is judged before the amount is added, or a large one could be passed over for
    ever. A workspace's first amount can therefore take the whole past the total.
    """

    def __init__(self, total: int, reserve: int | None = None) -> None:
        self.total = total
        self._reserve = total // 8 if reserve is None else reserve
        self._free = total
        self._tickets: dict[object, tuple[Owner, int]] = {}
        self._held: dict[Group, int] = {}

    def __contains__(self, ticket: object) -> bool:
        return ticket in self._tickets

    def held_by(self, group: Group) -> int:
        return self._held.get(group, 0)

    def has_room_for(self, owner: Owner, amount: int = 1) -> bool:
        free, reserve = self._free, self._reserve
        held = self._held.get
        of_workspace, of_app, of_workflow = held(owner[:1], 0), held(owner[:2], 0), held(owner, 0)
        if of_workspace and free - amount < reserve // 2:
            return False
        if not of_app:
            return free > 0
        if free <= (reserve if of_workspace < free else 2 * reserve):
            return False
        # A workflow's first may pass its app's share, which another workflow may have filled.
        return of_app < (free if of_workflow else 2 * free)

    def room_for(self, owner: Owner) -> int:
        """About how many more it could take, one by one."""
        if not self.has_room_for(owner):
            return 0
        return max(1, (self._free - self.held_by(owner[:2]) + 1) // 2)

    def take(self, owner: Owner, ticket: object, amount: int = 1, *, anyway: bool = False) -> bool:
        if not (anyway or self.has_room_for(owner, amount)):
            return False
        self._tickets[ticket] = owner, amount
        self._add(owner, amount)
        return True

    def resize(self, ticket: object, amount: int) -> None:
        """Change what a ticket holds. Zero gives it back, and may be repeated."""
        if ticket in self._tickets:
            owner, before = self._tickets.pop(ticket)
            self._add(owner, amount - before)
            if amount:
                self._tickets[ticket] = owner, amount

    def release(self, ticket: object) -> None:
        if ticket in self._tickets:
            self.resize(ticket, 0)

    def _add(self, owner: Owner, amount: int) -> None:
        self._free -= amount
        held = self._held
        for group in owner.groups:
            if total := held.get(group, 0) + amount:
                held[group] = total
            else:
                held.pop(group, None)


class WaitingBudget(Budget):
    """Those that find no room wait for it, and take turns."""

    def __init__(self, total: int) -> None:
        super().__init__(total)
        self._waiting: dict[Owner, deque[tuple[Event, int]]] = {}
        self._rota = Rota()

    def wait_for(self, amount: int, patience_seconds: float | None = None) -> object:
        """Returns a ticket for the current owner to release. Raises `TimeoutError`."""
        owner, ticket = current_owner.get(), Event()
        if owner not in self._waiting and self.take(owner, ticket, amount):
            return ticket
        self._waiting.setdefault(owner, deque()).append((ticket, amount))
        try:
            if not ticket.wait(patience_seconds):
                raise TimeoutError
        except BaseException:
            if ticket not in self:
                self._leave(owner, ticket, amount)
            self.release(ticket)
            raise
        return ticket

    @contextmanager
    def holding(self, amount: int) -> Iterator[None]:
        ticket = self.wait_for(amount)
        try:
            yield
        finally:
            self.release(ticket)

    def resize(self, ticket: object, amount: int) -> None:
        super().resize(ticket, amount)
        while ready := {
            owner: [owner] for owner in self._waiting if self._has_room_for_first(owner)
        }:
            owner = next(self._rota.in_turn(ready, self.held_by))
            self._rota.note_served(owner)
            first, wanted = self._waiting[owner][0]
            self._leave(owner, first, wanted)
            self.take(owner, first, wanted)
            first.set()

    def _has_room_for_first(self, owner: Owner) -> bool:
        _, amount = self._waiting[owner][0]
        return self.has_room_for(owner, amount)

    def _leave(self, owner: Owner, ticket: Event, amount: int) -> None:
        self._waiting[owner].remove((ticket, amount))
        if not self._waiting[owner]:
            del self._waiting[owner]
