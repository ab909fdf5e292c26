"""One client's socket, with the bytes that have been received from it and not yet used."""

import fcntl
import math
import sys
import termios
import time
from typing import Any

import gevent
from gevent.hub import Waiter
from gevent.socket import socket

_READABLE = 1
# It bounds how many pipelined requests, or tiny chunks, are handled before others get a turn.
_USUAL_READ_BYTES = 8192
_LARGEST_READ_BYTES = 256 * 1024


class Channel:
    def __init__(self, sock: socket) -> None:
        self.sock = sock
        self.buffer = bytearray()
        self.deadline = self._excused = 0.0
        self.owes_continue = False
        self._waiter: Any = None
        # Both outlast a request: starting them afresh would cost more than parsing it does.
        self._loop = gevent.get_hub().loop
        self._readable: Any = self._loop.io(sock.fileno(), _READABLE)
        self._alarm: Any = None
        self._alarm_at = math.inf

    def receive(self, expected: int = 0) -> None:
        """Add to the buffer. Raises `TimeoutError` after `deadline`, and `OSError` at the end."""
        if self.owes_continue:
            self.owes_continue = False
            self.send(b"HTTP/1.1 100 Continue\r\n\r\n")
        size = _USUAL_READ_BYTES
        if expected > size:
            size = min(expected, _LARGEST_READ_BYTES)
        # Wait even when bytes are there, or a fast sender would never let anyone else run.
        if not self._await_bytes():
            # The bytes may have come in time, while this process was busy. That excuse holds once.
            if self._excused == self.deadline or not (size := self._in_kernel()):
                raise TimeoutError
            self._excused = self.deadline
        data = self.sock.recv(size)
        if not data:
            raise ConnectionAbortedError
        self.buffer += data

    def send(self, data: bytes) -> None:
        sent = self.sock.send(data)  # gevent's `sendall` begins with a system call of its own.
        if sent < len(data):
            self.sock.sendall(memoryview(data)[sent:])

    def arrived(self) -> int:
        """Bytes that can be read without waiting."""
        return len(self.buffer) + self._in_kernel()

    def noticed(self) -> int:
        """As `arrived`, but blind to what has come since the event loop last looked."""
        return len(self.buffer) if self._readable.active else self.arrived()

    def close(self) -> None:
        self._readable.stop()
        self._readable.close()
        self._cancel_alarm()

    def _in_kernel(self) -> int:
        count = fcntl.ioctl(self.sock.fileno(), termios.FIONREAD, bytes(4))
        return int.from_bytes(count, sys.byteorder)

    def _await_bytes(self) -> bool:
        """False once the deadline has passed."""
        while (seconds_left := self.deadline - time.monotonic()) > 0:
            # An alarm set for an earlier deadline will do: this loop sets it again when it rings.
            if self._alarm_at > self.deadline:
                self._cancel_alarm()
                self._alarm, self._alarm_at = self._loop.timer(seconds_left), self.deadline
                self._alarm.start(self._on_alarm)
            if not self._readable.active:
                self._readable.start(self._on_readable)
            self._waiter = Waiter()
            try:
                if self._waiter.get():
                    return True
            finally:
                self._waiter = None
        return False

    def _on_readable(self) -> None:
        if self._waiter is None:
            self._readable.stop()
        else:
            self._waiter.switch(True)

    def _on_alarm(self) -> None:
        self._cancel_alarm()
        if self._waiter is not None:
            self._waiter.switch(False)

    def _cancel_alarm(self) -> None:
        if self._alarm is not None:
            self._alarm.stop()
            self._alarm.close()
            self._alarm, self._alarm_at = None, math.inf
