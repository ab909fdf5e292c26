"""A database that another process is using: waiting for it, or refusing to replace it."""

import fcntl
import logging
import time
from collections.abc import Callable
from typing import TextIO

from foliot.errors import StartupError

LEAVING_SECONDS = 0.5
"""The locks and sessions of a server that has just been stopped outlast it by a moment."""
QUIET_WAIT_SECONDS = 1.0
"""A shorter wait for a lock is usual when servers start together, and is not logged."""

log = logging.getLogger(__name__)


class InUse(StartupError):
    def __init__(self, description: object) -> None:
        super().__init__(
            f"{description} is in use, so nothing was changed. Stop every server that uses it, "
            "those with --no-dispatch too, and try again."
        )


def refuse_unless(is_free: Callable[[], bool], description: object) -> None:
    if not _happens_within(LEAVING_SECONDS, is_free):
        raise InUse(description)


def wait_for_lock(file: TextIO) -> None:
    """Returns with the file locked, until it is closed."""

    def try_lock() -> bool:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    if not _happens_within(QUIET_WAIT_SECONDS, try_lock):
        log.warning("waiting for the migration lock: another process holds %s", file.name)
        fcntl.flock(file, fcntl.LOCK_EX)


def _happens_within(seconds: float, condition: Callable[[], bool]) -> bool:
    give_up_at = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > give_up_at:
            return False
        time.sleep(0.02)
    return True
