"""One client's socket, as gunicorn's parser and its response writer see it."""

import fcntl
import sys
import termios
import time
from typing import Any

import gevent
from gevent.socket import socket, wait
from gunicorn.http.errors import NoMoreData
from gunicorn.http.unreader import SocketUnreader

_READABLE = 1
_SMALL_BODY_BYTES = 64 * 1024


class Inbox(SocketUnreader):  # type: ignore[misc]
    """Raises `TimeoutError` after `deadline`, and `NoMoreData` at the end of the stream."""

    def __init__(self, sock: socket) -> None:
        super().__init__(sock)
        self.deadline = 0.0
        self.owes_continue = False
        self._readable = gevent.get_hub().loop.io(sock.fileno(), _READABLE)

    def chunk(self, size_hint: int | None = None) -> bytes:
        if self.owes_continue:
            self.owes_continue = False
            self.sock.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        seconds_left = self.deadline - time.monotonic()
        if seconds_left <= 0:
            raise TimeoutError
        # Wait even when bytes are there, or a fast sender would never let anyone else run.
        wait(self._readable, seconds_left)
        data: bytes = super().chunk(size_hint)
        if not data:
            raise NoMoreData
        return data

    def buffered(self) -> int:
        """Bytes taken from the socket and not parsed yet."""
        return int(self.buf.tell())

    def arrived(self) -> int:
        """Bytes that can be read without waiting."""
        in_kernel = fcntl.ioctl(self.sock.fileno(), termios.FIONREAD, bytes(4))
        return self.buffered() + int.from_bytes(in_kernel, sys.byteorder)

    def close(self) -> None:
        self._readable.close()


class Outbox:
    """Stands in for the socket during one reply, so that its head and body leave together."""

    def __init__(self, sock: socket, inbox: Inbox) -> None:
        self._sock = sock
        self._inbox = inbox
        self._head = b""
        self.started = False
        self.arrived_before_reply = 0

    def sendall(self, data: bytes) -> None:
        if not self.started:
            self.started = True
            self._head = data
            self._inbox.owes_continue = False
            self.arrived_before_reply = self._inbox.arrived()
        elif len(data) <= _SMALL_BODY_BYTES:
            self._head += data
            self.flush()
        else:
            self.flush()
            self._sock.sendall(data)

    def flush(self) -> None:
        if self._head:
            head, self._head = self._head, b""
            self._sock.sendall(head)

    def __getattr__(self, name: str) -> Any:
        # gunicorn sends files, and abandons a broken reply, on the socket itself.
        self.flush()
        return getattr(self._sock, name)
