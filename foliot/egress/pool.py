"""Kept-alive sockets, all of which come from the dialer."""

import select
import socket
import ssl
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

import gevent
from gevent import monkey

from foliot.egress.dialer import Dialer
from foliot.egress.urls import Endpoint

# A firewall forgets an idle connection without telling either end, and a push on it would hang.
MAX_IDLE_SECONDS = 30.0

# gevent's own poll takes a turn of the event loop, even when asked not to wait.
_poll = monkey.get_original("select", "poll")


READABLE, WRITABLE = 1, 2


class Connection:
    """A socket that never waits, with the watchers that say when it is ready."""

    def __init__(self, sock: socket.socket, loop: Any) -> None:
        sock.settimeout(0)
        self.sock = sock
        self._loop = loop
        self._watchers: dict[int, Any] = {}
        self._watching: Any = None
        self._poll = _poll()
        self._poll.register(sock, select.POLLIN)

    def is_quiet(self) -> bool:
        """An idle socket has something to read once the handler has closed it."""
        return not self._poll.poll(0)

    def watch(self, events: int, on_ready: Callable[[int], None]) -> None:
        if events not in self._watchers:
            self._watchers[events] = self._loop.io(self.sock.fileno(), events)
        watcher = self._watchers[events]
        if watcher is self._watching:
            watcher.callback = on_ready
        else:
            self._stop_watching()
            self._watching = watcher
            watcher.start(on_ready, pass_events=True)

    def _stop_watching(self) -> None:
        if self._watching is not None:
            self._watching.stop()
            self._watching = None

    def close(self) -> None:
        self._stop_watching()
        for watcher in self._watchers.values():
            watcher.close()
        self.sock.close()


class Pool:
    """Keeps at most `max_idle` sockets, over all endpoints.

    Whoever is given a connection closes it, or hands it to `keep`.
    """

    def __init__(self, dialer: Dialer, max_idle: int) -> None:
        self._dialer = dialer
        self._max_idle = max_idle
        # Both have the longest idle first.
        self._endpoints: dict[Connection, Endpoint] = {}
        self._idle_since: dict[Endpoint, dict[Connection, float]] = {}

    @cached_property
    def loop(self) -> Any:
        return gevent.get_hub().loop

    def reuse(self, endpoint: Endpoint) -> Connection | None:
        while idle := self._idle_since.get(endpoint):
            kept = next(reversed(idle))
            if time.monotonic() - self._remove(kept) <= MAX_IDLE_SECONDS and kept.is_quiet():
                return kept
            kept.close()
        return None

    def connect(self, endpoint: Endpoint, timeout: float) -> Connection:
        return Connection(self._open(endpoint, timeout), self.loop)

    def _open(self, endpoint: Endpoint, timeout: float) -> socket.socket:
        sock = self._dialer.dial(endpoint, timeout)
        if endpoint.scheme == "http":
            return sock
        with sock:  # The TLS socket takes its descriptor over.
            secured = self._tls.wrap_socket(
                sock, server_hostname=endpoint.name, do_handshake_on_connect=False
            )
        try:
            secured.do_handshake()
        except BaseException:  # `wrap_socket` would leave it open after a timeout or a kill.
            secured.close()
            raise
        return secured

    def keep(self, endpoint: Endpoint, connection: Connection) -> None:
        # Watching on spares the next push two calls to the system, and frees a closed socket.
        connection.watch(READABLE, lambda _: self._drop(connection))
        self._endpoints[connection] = endpoint
        self._idle_since.setdefault(endpoint, {})[connection] = time.monotonic()
        self._shrink_to(self._max_idle)

    def close(self) -> None:
        self._shrink_to(0)

    def _shrink_to(self, size: int) -> None:
        while len(self._endpoints) > size:
            self._drop(next(iter(self._endpoints)))

    def _drop(self, connection: Connection) -> None:
        self._remove(connection)
        connection.close()

    def _remove(self, connection: Connection) -> float:
        endpoint = self._endpoints.pop(connection)
        since = self._idle_since[endpoint].pop(connection)
        if not self._idle_since[endpoint]:
            del self._idle_since[endpoint]
        return since

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Made once, and only if needed: loading the system's trust store is slow."""
        return ssl.create_default_context()
