"""A worker's life from its first request to its exit, under either gevent worker class."""

import logging
import signal
import time
from collections.abc import Callable
from typing import Any, Protocol

import gevent
from gevent.event import Event

from foliot.server.starting.sockets import listening_url

# Kept back from gunicorn's graceful_timeout, for handing work back and closing the store.
_CLOSING_SECONDS = 3

log = logging.getLogger(__name__)


class Services(Protocol):
    def start(self) -> None: ...

    def begin_stop(self) -> None: ...

    def stop(self, grace_seconds: float, /) -> None: ...


class Lifecycle:
    """Runs the background services for as long as the worker serves, and stops them in time."""

    def __init__(self, worker: Any, serve: Callable[[], None], services: Services) -> None:
        self._worker = worker
        self._serve = serve
        self._services = services
        self._stopping = Event()
        self._hurry = Event()

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            gevent.signal_handler(number, self._on_signal, number)
        if not self._worker.alive:
            return
        self._services.start()
        serving = gevent.spawn(self._serve_until_orphaned)
        # One worker speaks for the server, and its replacements stay quiet.
        if self._worker.age == 1:
            log.info(
                "Foliot is listening on %s", listening_url(self._worker.sockets, self._worker.cfg)
            )
        _wait_for_one(serving, self._stopping)
        self._stop(serving)

    def _on_signal(self, number: int) -> None:
        self._worker.handle_exit(number, None)
        self._stopping.set()
        if number != signal.SIGTERM:
            self._hurry.set()

    def _serve_until_orphaned(self) -> None:
        try:
            self._serve()
        except SystemExit:
            # The master is gone, and its successor may be waiting for the port.
            self._worker.alive = False
            self._hurry.set()

    def _stop(self, serving: "gevent.Greenlet[[], None]") -> None:
        allowed = self._worker.cfg.graceful_timeout
        grace = max(allowed / 2, allowed - _CLOSING_SECONDS)
        deadline = time.monotonic() + grace
        self._services.begin_stop()
        # Requests in hand still need the store. Pushes in flight go on meanwhile.
        _wait_for_one(serving, self._hurry, timeout=grace)
        if not self._hurry.is_set():
            stopping = gevent.spawn(self._services.stop, max(0.0, deadline - time.monotonic()))
            _wait_for_one(stopping, self._hurry)
            if stopping.ready():
                return
            stopping.kill()
        self._services.stop(0)


def _wait_for_one(*awaited: Any, timeout: float | None = None) -> None:
    gevent.wait(awaited, timeout=timeout, count=1)
