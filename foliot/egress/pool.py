"""Kept-alive sockets, all of which come from the dialer."""

import select
import socket
import ssl
import time
from functools import cached_property

from gevent import monkey

from foliot.egress.dialer import Dialer
from foliot.egress.urls import Endpoint

# A firewall forgets an idle connection without telling either end, and a push on it would hang.
MAX_IDLE_SECONDS = 30.0

# gevent's own poll takes a turn of the event loop, even when asked not to wait.
_poll = monkey.get_original("select", "poll")


class Pool:
    """Keeps at most `max_idle` sockets, over all endpoints.

    Whoever is given a socket closes it, or hands it to `keep`.
    """

    def __init__(self, dialer: Dialer, max_idle: int) -> None:
        self._dialer = dialer
        self._max_idle = max_idle
        # Both have the longest idle first.
        self._endpoints: dict[socket.socket, Endpoint] = {}
        self._idle_since: dict[Endpoint, dict[socket.socket, float]] = {}

    def reuse(self, endpoint: Endpoint, timeout: float) -> socket.socket | None:
        while idle := self._idle_since.get(endpoint):
            sock = next(reversed(idle))
            if time.monotonic() - self._remove(sock) <= MAX_IDLE_SECONDS and _is_quiet(sock):
                sock.settimeout(timeout)
                return sock
            sock.close()
        return None

    def connect(self, endpoint: Endpoint, timeout: float) -> socket.socket:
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

    def keep(self, endpoint: Endpoint, sock: socket.socket) -> None:
        self._endpoints[sock] = endpoint
        self._idle_since.setdefault(endpoint, {})[sock] = time.monotonic()
        self._shrink_to(self._max_idle)

    def close(self) -> None:
        self._shrink_to(0)

    def _shrink_to(self, size: int) -> None:
        while len(self._endpoints) > size:
            oldest = next(iter(self._endpoints))
            self._remove(oldest)
            oldest.close()

    def _remove(self, sock: socket.socket) -> float:
        endpoint = self._endpoints.pop(sock)
        since = self._idle_since[endpoint].pop(sock)
        if not self._idle_since[endpoint]:
            del self._idle_since[endpoint]
        return since

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Made once, and only if needed: loading the system's trust store is slow."""
        return ssl.create_default_context()


def _is_quiet(sock: socket.socket) -> bool:
    """An idle socket has something to read once the handler has closed it."""
    poll = _poll()
    poll.register(sock, select.POLLIN)
    return not poll.poll(0)
