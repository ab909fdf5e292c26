"""One database connection, and the bracket around each transaction on it."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from foliot.common.clock import Clock
from foliot.errors import Unavailable
from foliot.store.db.dialect import Dialect
from foliot.store.db.transaction import Transaction

T = TypeVar("T")

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_WARNINGS = 10


class Connection:
    def __init__(self, dialect: Dialect, clock: Clock | None, *, writes: bool) -> None:
        self.db = dialect.connection(writes=writes)
        self.met_outage = False
        """Stays set until someone clears it: a commit with no changes succeeds on a full disk."""
        self._dialect = dialect
        self._clock = clock
        self._writes = writes
        self._quiet_until = 0.0

    def transact(self, body: Callable[[Transaction], T], *, is_brief: bool = False) -> T:
        """Commit what `body` does, or nothing. An outage is raised as `Unavailable`."""
        return self._perform(lambda: self._transact(body), is_brief)

    def erase_deleted(self) -> bool:
        return self._perform(lambda: self._dialect.erase_deleted(self.db))

    def _perform(self, work: Callable[[], T], is_brief: bool = False) -> T:
        try:
            return work() if is_brief else self._dialect.perform(work, writes=self._writes)
        except Exception as error:
            if not self._dialect.is_outage(error):
                raise
            self.met_outage = True
            self._report_outage(error)
            self.close()
            raise Unavailable("The database is unavailable. Try again shortly.") from None

    def _report_outage(self, error: Exception) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _SECONDS_BETWEEN_WARNINGS
            log.warning("the database is unavailable: %s", " ".join(str(error).split()))

    def _transact(self, body: Callable[[Transaction], T]) -> T:
        tx = None
        try:
            now = self._begin()
            now = self._clock() if self._clock else now
            tx = Transaction(
                self.db, self._dialect, now, is_timed=self._clock is None, writes=self._writes
            )
            result = body(tx)
            tx.commit()
        except BaseException:
            self._abandon(tx)
            raise
        return result

    def _abandon(self, tx: Transaction | None) -> None:
        """Unless the transaction has surely ended, close: later ones would see its snapshot."""
        has_ended = False
        try:
            with suppress(Exception):
                if tx is not None:
                    tx.roll_back()
                    has_ended = True
        finally:
            if not has_ended:
                self.close()

    def _begin(self) -> int:
        was_open = not self.db.is_closed()
        try:
            return self._dialect.begin(self.db, writes=self._writes)
        except Exception:
            # A connection that was cut while it lay idle says nothing about the database.
            if not was_open or self.db.is_connection_usable():
                raise
            self.close()
            return self._dialect.begin(self.db, writes=self._writes)

    def close(self) -> None:
        with suppress(Exception):
            self.db.close()
