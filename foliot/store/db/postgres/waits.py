"""Logging who a Postgres session waits for, when its waits have no time limit."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import psycopg

from foliot.store.maintenance.in_use import QUIET_WAIT_SECONDS

_BLOCKERS = """
    SELECT pid, application_name, coalesce(host(client_addr), 'an unknown address'),
        EXISTS (SELECT FROM pg_locks WHERE pid = %(pid)s AND locktype = 'advisory' AND NOT granted)
    FROM pg_stat_activity WHERE pid = ANY(pg_blocking_pids(%(pid)s))
"""

log = logging.getLogger(__name__)


@contextmanager
def logging_waits(pid: int, connect: Callable[[], psycopg.Connection]) -> Iterator[None]:
    """A session that waits cannot speak, so another one looks at it."""
    done = threading.Event()

    def watch() -> None:
        told: set[tuple[int, str, str, bool]] = set()
        while not done.wait(QUIET_WAIT_SECONDS):
            with suppress(psycopg.Error), closing(connect()) as connection:
                blockers = set(connection.execute(_BLOCKERS, {"pid": pid}))
                for blocker, program, address, is_migration_lock in blockers - told:
                    log.warning(
                        "waiting for %s, behind Postgres process %d (%r, from %s). "
                        "If that one is stuck, end it with: SELECT pg_terminate_backend(%d)",
                        "the migration lock" if is_migration_lock else "a lock on a table",
                        *(blocker, program, address, blocker),
                    )
                told |= blockers

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
