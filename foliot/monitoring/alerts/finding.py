"""Looks through what is stored for what went wrong, and leaves it for `Alerts` to post."""

from foliot.common.clock import DAY, MINUTE, SECOND
from foliot.dispatch.duty import Duty
from foliot.store.db.transaction import Transaction
from foliot.store.monitoring import alert_groups, alerts

FOUND = "alerts"

LOOK_SECONDS = 5
SETTLING = 10 * SECOND
"""A row bears the time at which its transaction began, and may be committed this much later."""
STUCK_EVERY = MINUTE

_LONGEST_STRETCH = 5 * MINUTE
_OLDEST_NEWS = DAY
"""Nothing older is told, since alerts may have been off for a long time."""

_READ_UNTIL = "read until"
_STUCK_LOOK = "looked for stuck runs"


class FindAlerts(Duty):
    """A stored mark says how far all processes have looked.

    The search is done outside the writer, and is kept only if no other has moved the mark since.
    """

    def tick(self) -> float:
        is_behind = self._read_on()
        self._look_for_stuck_runs()
        return 0 if is_behind else LOOK_SECONDS

    def _read_on(self) -> bool:
        seen, now = self._mark(_READ_UNTIL)
        settled = now - SETTLING
        if alerts.is_recent(seen, settled, LOOK_SECONDS * SECOND):
            return False
        since = settled if seen is None else max(seen, now - _OLDEST_NEWS)
        until = min(settled, since + _LONGEST_STRETCH)
        found = self.store.read(
            lambda tx: [
                *alert_groups.failed_runs(tx, since, until),
                *alert_groups.refused_deliveries(tx, since, until),
                *alert_groups.skipped_ticks(tx, since, until),
            ]
        )

        def keep(tx: Transaction) -> None:
            if alerts.move_mark(tx, _READ_UNTIL, seen, until) and found:
                alerts.add(tx, found)
                tx.announce(FOUND)

        self.store.write(keep)
        return until < settled

    def _look_for_stuck_runs(self) -> None:
        seen, now = self._mark(_STUCK_LOOK)
        if alerts.is_recent(seen, now, STUCK_EVERY):
            return
        # The turn is taken first: with a long backlog this search is too slow to do twice.
        if not self.store.write(lambda tx: alerts.move_mark(tx, _STUCK_LOOK, seen, now)):
            return
        found = self.store.read(alert_groups.stuck_runs)

        def keep(tx: Transaction) -> None:
            if alerts.move_mark(tx, _STUCK_LOOK, now, now + 1):
                alerts.forget_settled(tx)
                alerts.replace(tx, found)
                tx.announce(FOUND)

        self.store.write(keep)

    def _mark(self, name: str) -> tuple[int | None, int]:
        return self.store.read(lambda tx: (alerts.mark(tx, name), tx.now))
