"""Long polls."""

import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

import gevent
from flask import request
from gevent.event import Event

from foliot.access.permissions import require_valid_key
from foliot.api.base.context import caller, services
from foliot.engine import topics
from foliot.errors import RequestError
from foliot.fairness.owners import current_owner

_READABLE = 1


class TooManyPolls(RequestError):
    status = 429
    code = "too_many_long_polls"


class LongPoll:
    """One request's wait. It sleeps until something sets `woken`, and polls nothing itself."""

    def __init__(self, seconds: float, woken: Event) -> None:
        self.woken = woken
        self._give_up_at = time.monotonic() + seconds
        self._connection: socket.socket | None = request.environ.get("gunicorn.socket")
        self._has_hung_up = False

    def wait(self) -> bool:
        """Whether it is worth looking again. Raises if the caller's key has gone meanwhile."""
        shared, remaining = services(), self._give_up_at - time.monotonic()
        if remaining <= 0 or shared.is_stopping:
            return False
        slots = shared.long_polls
        if self.woken not in slots and not slots.take(current_owner.get(), self.woken):
            raise TooManyPolls(
                f"This app holds its share of the {slots.total} long polls "
                "that a server process allows. Use fewer, or leave out waitSeconds."
            )
        with ExitStack() as stack:
            if self._connection is not None:
                self._watch_connection(stack, self._connection)
            was_woken = self.woken.wait(remaining)
        self.woken.clear()
        # A task claimed for a worker that has gone would sit out its whole timeout.
        if not was_woken or self._has_hung_up or shared.is_stopping:
            return False
        if app_id := (by := caller()).app_id:
            shared.store.read(lambda tx: require_valid_key(tx, by, app_id))
        return True

    def _watch_connection(self, stack: ExitStack, connection: socket.socket) -> None:
        readable = stack.enter_context(
            closing(gevent.get_hub().loop.io(connection.fileno(), _READABLE))
        )

        def notice() -> None:
            readable.stop()
            if _has_hung_up(connection):
                self._has_hung_up = True
                self.woken.set()

        readable.start(notice)


@contextmanager
def long_poll(seconds: float, *waking_topics: str) -> Iterator[LongPoll]:
    shared = services()
    with shared.store.wakeups.watch(topics.STOPPING, *waking_topics) as woken:
        try:
            yield LongPoll(seconds, woken)
        finally:
            shared.long_polls.release(woken)


def _has_hung_up(connection: socket.socket) -> bool:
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
