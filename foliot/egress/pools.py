"""Kept-alive connections whose sockets all come from the dialer."""

import select
import socket
import ssl
import time
from collections import OrderedDict
from functools import cached_property
from typing import Any

from gevent import monkey
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.connectionpool import HTTPConnectionPool, HTTPSConnectionPool

from foliot.egress.dialer import Dialer
from foliot.egress.urls import Endpoint
from foliot.egress.wire import Meter, MeteredResponse

MAX_POOLS = 256
# A firewall forgets an idle connection without telling either end, and a push on it would hang.
MAX_IDLE_SECONDS = 30.0

# gevent's own poll takes a turn of the event loop, even when asked not to wait.
_poll = monkey.get_original("select", "poll")


class PinnedConnection(HTTPConnection):
    meter: Meter
    """Of the latest answer."""

    def __init__(self, *args: Any, endpoint: Endpoint, pools: "Pools", **kwargs: Any) -> None:
        self._endpoint, self._pools = endpoint, pools
        super().__init__(*args, **kwargs)

    def _new_conn(self) -> socket.socket:
        assert isinstance(self.timeout, int | float)
        return self._pools.dialer.dial(self._endpoint, self.timeout)

    def response_class(self, sock: socket.socket, method: str) -> MeteredResponse:  # type: ignore[override]
        response = MeteredResponse(sock, method)
        self.meter = response.meter
        return response

    @property
    def is_connected(self) -> bool:
        """Asked by the pool as it hands the connection out."""
        idle_since = self._pools.idle.pop(self, None)
        if idle_since is None or time.monotonic() - idle_since > MAX_IDLE_SECONDS:
            return False
        poll = _poll()
        poll.register(self.sock, select.POLLIN)
        return not poll.poll(0)

    def rest(self) -> None:
        if self.sock is not None:
            self._pools.keep_idle(self)

    def close(self) -> None:
        self._pools.idle.pop(self, None)
        super().close()


class _PinnedTlsConnection(PinnedConnection, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls: Any = PinnedConnection

    def _put_conn(self, conn: Any) -> None:
        super()._put_conn(conn)
        if conn is not None:
            conn.rest()


class _TlsPool(_Pool, HTTPSConnectionPool):
    ConnectionCls: Any = _PinnedTlsConnection


class Pools:
    """One pool for each endpoint in recent use, with at most `max_idle` idle sockets in all."""

    def __init__(self, dialer: Dialer, max_idle: int) -> None:
        self.dialer = dialer
        self.idle: dict[PinnedConnection, float] = {}
        self._max_idle = max_idle
        self._pools: OrderedDict[Endpoint, HTTPConnectionPool] = OrderedDict()

    def get(self, endpoint: Endpoint) -> HTTPConnectionPool:
        pool = self._pools.get(endpoint)
        if pool is None:
            pool = self._pools[endpoint] = self._new_pool(endpoint)
            if len(self._pools) > MAX_POOLS:
                self._pools.popitem(last=False)[1].close()
        self._pools.move_to_end(endpoint)
        return pool

    def keep_idle(self, connection: PinnedConnection) -> None:
        self.idle[connection] = time.monotonic()
        if len(self.idle) > self._max_idle:
            next(iter(self.idle)).close()

    def close(self) -> None:
        while self._pools:
            self._pools.popitem()[1].close()

    def _new_pool(self, endpoint: Endpoint) -> HTTPConnectionPool:
        shared: dict[str, Any] = {"maxsize": self._max_idle, "endpoint": endpoint, "pools": self}
        if endpoint.scheme == "https":
            return _TlsPool(endpoint.host, endpoint.port, ssl_context=self._tls, **shared)
        return _Pool(endpoint.host, endpoint.port, **shared)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Made once, and only if needed: loading the system's trust store is slow."""
        return ssl.create_default_context()
