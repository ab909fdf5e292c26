"""The log of requests that anyone could have sent. A flood costs bounded memory, disk and syncs."""

import logging
from collections import deque

import gevent
from gevent.lock import Semaphore

from foliot.common.clock import system_clock
from foliot.common.ids import new_uuid
from foliot.engine.catalog import Version
from foliot.errors import Unavailable
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.triggers import deliveries
from foliot.store.triggers.deliveries import UNVERIFIED_KEPT, Unverified

FLUSH_SECONDS = 0.25
MAX_WAITING = 2000
_MAX_REASON = 500

log = logging.getLogger(__name__)


class UnverifiedLog:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[tuple[str, str], deque[Unverified]] = {}
        self._count = 0
        self._writing = Semaphore()
        self._flusher: gevent.Greenlet[[], None] | None = None

    def note(self, version: Version, outcome: str, reason: str) -> None:
        key, at = (version.app_id, version.workflow.id), (self._store.clock or system_clock)()
        entries = self._waiting.setdefault(key, deque())
        # When there is no room each workflow displaces its own, so a flood hides no other's.
        if entries and (len(entries) == UNVERIFIED_KEPT or self._count >= MAX_WAITING):
            entries.popleft()
        else:
            self._count += 1
        entries.append(Unverified(new_uuid(at), at, outcome, reason[:_MAX_REASON]))
        if self._flusher is None:
            self._flusher = gevent.spawn(self._flush_soon)

    def flush(self) -> None:
        """On return, all that was noted before the call has been written, or given up."""
        with self._writing:
            batch, self._waiting, self._count = self._waiting, {}, 0
            if not batch:
                return

            def write(tx: Transaction) -> None:
                for app_id, workflow in sorted(batch):
                    deliveries.add_unverified(tx, app_id, workflow, batch[app_id, workflow])

            try:
                self._store.write(write)
            except Unavailable:
                log.warning("webhook: some refusals were left out of the delivery log")

    def _flush_soon(self) -> None:
        try:
            while self._waiting:
                gevent.sleep(FLUSH_SECONDS)
                self.flush()
        finally:
            self._flusher = None
