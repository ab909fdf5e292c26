"""Refusing to replace or move a database that a server has open."""

import time
from collections.abc import Callable

from foliot.errors import StartupError

LEAVING_SECONDS = 0.5
"""The locks and sessions of a server that has just been stopped outlast it by a moment."""


class InUse(StartupError):
    def __init__(self, description: object) -> None:
        super().__init__(
            f"{description} is in use, so nothing was changed. Stop every server that uses it, "
            "those with --no-dispatch too, and try again."
        )


def refuse_unless(is_free: Callable[[], bool], description: object) -> None:
    give_up_at = time.monotonic() + LEAVING_SECONDS
    while not is_free():
        if time.monotonic() > give_up_at:
            raise InUse(description)
        time.sleep(0.02)
