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
        self.deadline = self._excused = 0.0
        self.owes_continue = False
        self._readable = gevent.get_hub().loop.io(sock.fileno(), _READABLE)

    def chunk(self, size_hint: int | None = None) -> bytes:
        if self.owes_continue:
            self.owes_continue = False
            self.sock.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        try:
            self._await_bytes()
        except TimeoutError:
            # The bytes may have come in time, while this process was busy. That excuse holds once.
            if self._excused == self.deadline or not self._in_kernel():
                raise
            self._excused, size_hint = self.deadline, self._in_kernel()
        data: bytes = super().chunk(size_hint)
        if not data:
            raise NoMoreData
        return data

    def _await_bytes(self) -> None:
        seconds_left = self.deadline - time.monotonic()
        if seconds_left <= 0:
            raise TimeoutError
        # Wait even when bytes are there, or a fast sender would never let anyone else run.
        wait(self._readable, seconds_left)

    def buffered(self) -> int:
        """Bytes taken from the socket and not parsed yet."""
        return int(self.buf.tell())

    def arrived(self) -> int:
        """Bytes that can be read without waiting."""
        return self.buffered() + self._in_kernel()

    def _in_kernel(self) -> int:
        count = fcntl.ioctl(self.sock.fileno(), termios.FIONREAD, bytes(4))
        return int.from_bytes(count, sys.byteorder)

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
