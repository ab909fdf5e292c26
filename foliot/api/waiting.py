"""Long polls."""

import socket
import time
from collections.abc import Callable
from typing import TypeVar

from flask import request

from foliot.api.context import services
from foliot.engine import topics
from foliot.errors import RequestError
from foliot.store.wakeups import POLL_SECONDS

T = TypeVar("T")


class TooManyPolls(RequestError):
    status = 429
    code = "too_many_long_polls"


def long_poll(
    app_id: str, topic: str, seconds: float, look: Callable[[], tuple[T, float | None]]
) -> T:
    """`look` returns what it found and, unless that will do, how soon to look again at most."""
    shared = services()
    give_up_at = time.monotonic() + seconds
    with shared.store.wakeups.watch(topic, topics.STOPPING) as woken:
        try:
            while True:
                woken.clear()
                found, pause = look()
                remaining = give_up_at - time.monotonic()
                if pause is None or remaining <= 0 or shared.is_stopping:
                    return found
                if woken not in shared.long_polls and not shared.long_polls.take(app_id, woken):
                    raise TooManyPolls(
                        f"This app holds its share of the {shared.long_polls.total} long polls "
                        "that a server process allows. Use fewer, or leave out waitSeconds."
                    )
                woken.wait(min(pause, remaining, POLL_SECONDS))
                # A task claimed for a worker that has gone would sit out its whole timeout.
                if _has_hung_up():
                    return found
        finally:
            shared.long_polls.release(woken)


def _has_hung_up() -> bool:
    connection: socket.socket | None = request.environ.get("gunicorn.socket")
    if connection is None:
        return False
    patience = connection.gettimeout()
    connection.settimeout(0)
    try:
        return connection.recv(1, socket.MSG_PEEK) == b""
    except (BlockingIOError, ValueError):  # A TLS socket cannot be peeked at.
        return False
    except OSError:
        return True
    finally:
        connection.settimeout(patience)
