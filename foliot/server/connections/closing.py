"""Closing a connection in such a way that a sender who is still uploading gets the reply."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

import gevent
from gevent.socket import wait_read

from foliot.web.wire import CLOSE_CONNECTION

LINGER_SECONDS = 2


class Linger:
    """Closing a socket with unread input resets it, which can destroy a reply on its way."""

    def __init__(self, limit: int) -> None:
        self._free = limit

    def discard_input(self, sock: socket.socket) -> None:
        """Return when the sender closes or time is up; at once if too many are lingering."""
        if not self._free:
            return
        self._free -= 1
        try:
            with suppress(OSError), gevent.Timeout(LINGER_SECONDS, TimeoutError):
                sock.shutdown(socket.SHUT_WR)
                while True:
                    wait_read(sock.fileno())
                    if not sock.recv(256 * 1024):
                        break
        finally:
            self._free += 1


def closable(app: WSGIApplication) -> WSGIApplication:
    """Let `app` close a connection: gunicorn drops a `Connection` header set the WSGI way."""

    def call(environ: WSGIEnvironment, start_response: Any) -> Iterable[bytes]:
        environ[CLOSE_CONNECTION] = start_response.__self__.force_close
        return app(environ, start_response)

    return call
