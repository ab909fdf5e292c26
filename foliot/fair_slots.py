"""A limit that apps share: none may hold more than it leaves free for the others."""

from collections import Counter

from gevent import monkey

# Slots are taken inside SQLite transactions, which run on a thread of their own.
_native_lock = monkey.get_original("_thread", "allocate_lock")


class FairSlots:
    def __init__(self, total: int) -> None:
        self.total = total
        self._owners: dict[object, str] = {}
        self._held: Counter[str] = Counter()
        self._taken: Counter[str] = Counter()
        self._lock = _native_lock()

    def __contains__(self, ticket: object) -> bool:
        return ticket in self._owners

    def held_by(self, app_id: str) -> int:
        return self._held[app_id]

    def room_for(self, app_id: str) -> int:
        free = self.total - len(self._owners)
        return max(0, (free - self._held[app_id] + 1) // 2)

    def take(self, app_id: str, ticket: object, *, regardless: bool = False) -> bool:
        with self._lock:
            if not regardless and not self.room_for(app_id):
                return False
            self._owners[ticket] = app_id
            self._held[app_id] += 1
            self._taken[app_id] += 1
            return True

    def newly_taken(self) -> Counter[str]:
        """How many each app has taken since this was last asked."""
        with self._lock:
            taken, self._taken = self._taken, Counter()
        return taken

    def release(self, ticket: object) -> None:
        with self._lock:
            if ticket in self._owners:
                self._held[self._owners.pop(ticket)] -= 1
