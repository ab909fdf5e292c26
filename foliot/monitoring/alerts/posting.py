"""Posts what `FindAlerts` has found to FOLIOT_ALERT_URL."""

import logging
from contextlib import suppress

import gevent

from foliot.common import counters, jsontext
from foliot.common.clock import MINUTE
from foliot.dispatch.duty import Duty
from foliot.egress.client import Blocked, HandlerClient, PushError, TimedOut
from foliot.egress.guard import Guard
from foliot.errors import Unavailable
from foliot.monitoring.alerts import finding, message
from foliot.plugin import Destination, EgressPolicy
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.db.wakeups import POLL_SECONDS
from foliot.store.monitoring import alerts
from foliot.store.monitoring.alerts import Due

log = logging.getLogger(__name__)

BETWEEN_MESSAGES = MINUTE
"""Far longer than a post may take, so it is also the lease of the process that is posting."""
QUIET = {
    "failed_runs": 10 * MINUTE,
    "refused_deliveries": 10 * MINUTE,
    "stuck_runs": 60 * MINUTE,
    "skipped_ticks": 60 * MINUTE,
}
GROUPS_IN_A_MESSAGE = 20
PATIENCE_SECONDS = 10

_LAST_POST = "posted"
_ANSWER_BYTES = 1024


class _Anywhere(EgressPolicy):
    """The URL is the server's own setting, not a tenant's, and may well be a private one."""

    name = "alerts"

    def check_url(self, destination: Destination) -> None:
        return

    def check_address(self, destination: Destination) -> None:
        return


GUARD = Guard(_Anywhere(), ())


class Alerts(Duty):
    topics = (finding.FOUND,)

    def __init__(self, store: Store, url: str, client: HandlerClient) -> None:
        super().__init__(store)
        self._url = url
        self._client = client

    def tick(self) -> float:
        # The write asks again, as it must. The read spares an idle server the write.
        if self.store.read(_due) and (turn := self.store.write(_take_turn)):
            began, due = turn
            if self._post(due):
                self._record(began, due)
        return finding.LOOK_SECONDS

    def _post(self, due: Due) -> bool:
        problem = self._problem_posting(jsontext.dump(message.compose(due)).encode())
        counters.ALERT_MESSAGES.add("failed" if problem else "sent")
        if problem:
            log.warning("FOLIOT_ALERT_URL %s. The alert will be sent again in a minute.", problem)
        return problem is None

    def _problem_posting(self, body: bytes) -> str | None:
        """In fixed words: an error's detail names the host, and an answer may repeat the path."""
        headers = {"content-type": "application/json"}
        try:
            answer = self._client.post(
                self._url, body, headers, timeout=PATIENCE_SECONDS, max_bytes=_ANSWER_BYTES
            )
        except Blocked:
            return "is not an address that Foliot connects to"
        except TimedOut:
            return f"did not answer within {PATIENCE_SECONDS} s"
        except PushError:
            return "could not be reached (check its host, port and certificate)"
        finally:
            self._client.close()  # The next message is a minute away at least.
        return None if 200 <= answer.status < 300 else f"answered {answer.status}"

    def _record(self, began: int, due: Due) -> None:
        def record(tx: Transaction) -> None:
            # If this process was frozen past its turn, another has told the same and recorded it.
            if alerts.move_mark(tx, _LAST_POST, began, began + 1):
                for group, _ in due.groups:
                    alerts.told(tx, group, began + QUIET[group.kind])

        while True:
            with suppress(Unavailable):
                return self.store.write(record)
            gevent.sleep(POLL_SECONDS)


def _due(tx: Transaction) -> Due | None:
    if alerts.is_recent(alerts.mark(tx, _LAST_POST), tx.now, BETWEEN_MESSAGES):
        return None
    due = alerts.due(tx, GROUPS_IN_A_MESSAGE)
    return due if due.groups else None


def _take_turn(tx: Transaction) -> tuple[int, Due] | None:
    last_post = alerts.mark(tx, _LAST_POST)
    due = _due(tx)
    return (tx.now, due) if due and alerts.move_mark(tx, _LAST_POST, last_post, tx.now) else None
