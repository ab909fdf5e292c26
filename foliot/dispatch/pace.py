"""How fast a backlog is worked off while other apps are using the process too.

Free slots are not enough. A quick handler turns all its app's slots into one large commit after
another, and each step of any other app waits behind those. So a backlog starts only a few pushes in
each commit, and none for a moment after another app has started one.
"""

from collections import Counter
from collections.abc import Set

from foliot.clock import MINUTE

BATCH = 6
"""Pushes of one app in one commit. The next steps of its runs count, but are never held back."""
_PUSHES_PER_COMMIT_MS = 4
"""Where commits are slow a batch grows with them, or the disk would set the pace."""
ACTIVE_FOR = MINUTE
"""Small commits cost throughput, so an app that is alone for this long has large ones."""

GIVE_WAY_MS = 10
# Apps that are never quiet for long take at most a third of a backlog's time.
PERIOD_MS = 300
MOST_GIVEN_MS = 100


class Pace:
    """For the ticks of one duty. It only estimates, so a rollback need not undo it."""

    def __init__(self) -> None:
        self.resumes_at = 0
        self._active_at: dict[str, int] = {}
        self._flooding: set[str] = set()
        """Apps that filled their last batch, and have more due."""
        self._held: set[str] = set()
        self._started: Counter[str] = Counter()
        self._batch = BATCH
        self._quickest_commit_ms = 0.0
        self._period = self._given_ms = 0

    def begin(self, now: int, started: Counter[str], backlogged: Set[str]) -> None:
        """`started` counts the pushes that each app has started unaided since the last tick."""
        self._active_at = {app: at for app, at in self._active_at.items() if now - at < ACTIVE_FOR}
        self._active_at |= dict.fromkeys(started.keys() | backlogged, now)
        self._started = started
        self._flooding &= backlogged
        if not now < self.resumes_at <= now + MOST_GIVEN_MS:  # The clock may have been set back.
            self.resumes_at = now
        self._batch = max(BATCH, int(self._quickest_commit_ms * _PUSHES_PER_COMMIT_MS))
        of_others = sum(count for app, count in started.items() if app not in self._flooding)
        if self._flooding and of_others > self._batch:
            self._batch = of_others  # They are busy too, so it is one for one.
        elif self._flooding and of_others:
            self._give_way(now)
        self._held = self._flooding if now < self.resumes_at else set()
        self._flooding = set(self._held)

    def room_for(self, app_id: str, free_slots: int) -> int:
        """At least one unless it is giving way, so that runs under way cannot starve a lane."""
        if len(self._active_at) == 1:
            return free_slots
        if app_id in self._held:
            return 0
        return min(free_slots, max(1, self._batch - self._started[app_id]))

    def note_leased(self, app_id: str, count: int) -> None:
        self._started[app_id] += count
        if count and self._started[app_id] >= self._batch:
            self._flooding.add(app_id)

    def note_commit(self, milliseconds: float) -> None:
        self._quickest_commit_ms = min(milliseconds, self._quickest_commit_ms or milliseconds)

    def _give_way(self, now: int) -> None:
        """For as long as the other app needs to record an answer and start its next push."""
        if now // PERIOD_MS != self._period:
            self._period, self._given_ms = now // PERIOD_MS, 0
        until = now + min(GIVE_WAY_MS + 2 * int(self._quickest_commit_ms), MOST_GIVEN_MS)
        more = max(0, min(until - self.resumes_at, MOST_GIVEN_MS - self._given_ms))
        self.resumes_at += more
        self._given_ms += more
