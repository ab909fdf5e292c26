"""Looks at the database for all of a process's long polls at once, so an idle one costs nothing."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from gevent.event import Event

from foliot.dispatch.duty import Duty, seconds_until
from foliot.engine import topics
from foliot.engine.tasks.claims import Wanted
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.db.wakeups import POLL_SECONDS
from foliot.store.flow import due_work
from foliot.store.flow.due_work import Heads
from foliot.store.runs import runs

_WOKEN_AT_ONCE = 8


class WaitingClaims(Duty):
    """Wakes a few of the claims that a due task would suit. Each wakes more when it leaves."""

    topics = (topics.PULLS,)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._by_app: dict[str, dict[Event, Wanted]] = {}

    @contextmanager
    def watching(self, wanted: Wanted, woken: Event) -> Iterator[None]:
        self._by_app.setdefault(wanted.app_id, {})[woken] = wanted
        try:
            yield
        finally:
            del self._by_app[wanted.app_id][woken]
            if not self._by_app[wanted.app_id]:
                del self._by_app[wanted.app_id]

    def look_again(self) -> None:
        self.store.wakeups.wake(topics.PULLS)

    def tick(self) -> float:
        if not self._by_app:
            return POLL_SECONDS
        apps = set(self._by_app)
        starts, now = self.store.read(lambda tx: (_starts(tx, apps), tx.now))
        for line in (line for line, at in starts.items() if at <= now):
            waiting = self._by_app.get(line.app_id, {}).items()
            suited = (woken for woken, wanted in waiting if wanted.is_in(line))
            for woken in islice(suited, _WOKEN_AT_ONCE):
                woken.set()
        return seconds_until(min((at for at in starts.values() if at > now), default=None), now)


def _starts(tx: Transaction, apps: set[str]) -> Heads:
    heads: Heads = {}
    for app_id in apps.intersection(due_work.apps_with_pulls(tx)):
        heads |= due_work.PULLS.heads(tx, app_id)
    return due_work.starts(tx, heads)


class AwaitedRuns(Duty):
    """Polls for the ends of awaited runs: a wake-up may be lost, and on SQLite none is shared."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._awaited: Counter[tuple[int, str]] = Counter()

    @contextmanager
    def watching(self, run_id: int, run_uuid: str) -> Iterator[None]:
        key = run_id, run_uuid
        self._awaited[key] += 1
        try:
            yield
        finally:
            self._awaited[key] -= 1
            if not self._awaited[key]:
                del self._awaited[key]

    def tick(self) -> float:
        if awaited := list(self._awaited):
            ids = [run_id for run_id, _ in awaited]
            running = self.store.read(lambda tx: runs.running_among(tx, ids))
            for run_id, run_uuid in awaited:
                if run_id not in running:
                    self.store.wakeups.wake(topics.run_ended(run_uuid))
        return POLL_SECONDS
