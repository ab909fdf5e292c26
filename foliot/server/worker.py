"""Foliot's gunicorn worker: gevent, with its own connection loop and a prompt stop."""

from functools import partial
from types import FrameType
from typing import Any
from wsgiref.types import WSGIEnvironment

from gevent.event import Event
from gevent.pool import Pool
from gevent.server import StreamServer
from gevent.socket import socket
from gunicorn.workers.ggevent import GeventWorker

from foliot.server.connections import environment
from foliot.server.connections.closing import Linger
from foliot.server.connections.connection import Connection
from foliot.server.connections.gateway import Gateway
from foliot.settings import Settings

# Also how long a killed master goes unnoticed, while this worker keeps its port taken.
_HEARTBEAT_SECONDS = 0.25
_SEND_TIMEOUT_SECONDS = 120


class FoliotWorker(GeventWorker):  # type: ignore[misc]
    settings: Settings
    """Set when the application is loaded."""

    def init_process(self) -> None:
        self.waiting: dict[Connection, None] = {}
        """Connections that have yet to send a request's headers, longest waiting first."""
        self._stop_asked: Event | None = None
        super().init_process()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        if self._stop_asked is not None:
            self._stop_asked.set()

    def run(self) -> None:
        self.linger = Linger(self.settings.max_concurrent)
        self.gateway = Gateway(self)
        self._stop_asked = Event()
        pools = [Pool(self.worker_connections) for _ in self.sockets]
        servers = [self._accept(*pair) for pair in zip(self.sockets, pools, strict=True)]
        try:
            while self.alive:
                self.notify()
                self._stop_asked.wait(_HEARTBEAT_SECONDS)
        finally:
            for server in servers:
                server.close()
        while any(pools):
            for connection in [each for each in self.waiting if each.is_idle()]:
                connection.drop()
            self.notify()
            next(filter(None, pools)).join(_HEARTBEAT_SECONDS)

    def _accept(self, listener: socket, pool: Pool) -> StreamServer:
        listener.setblocking(True)
        environ = environment.of_listener(self.cfg, listener.getsockname())
        server = StreamServer(listener, partial(self._serve, pool, environ), spawn=pool)
        if self.cfg.workers > 1:
            server.max_accept = 1
        server.start()
        return server

    def _serve(self, pool: Pool, environ: WSGIEnvironment, sock: socket, peer: Any) -> None:
        if pool.full() and self.waiting:
            # Keep a place open, or silent connections could shut every sender out.
            oldest = next(iter(self.waiting))
            del self.waiting[oldest]
            oldest.drop()
        # TCP_NODELAY is inherited from gunicorn's listener.
        sock.settimeout(_SEND_TIMEOUT_SECONDS)
        Connection(self, sock, peer, environ).serve()
