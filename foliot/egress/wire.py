"""Limits what one answer may cost, below the HTTP parser.

A gevent timeout fires only while its greenlet waits. A handler that sends interim replies, trailers
or empty gzip blocks faster than they are parsed would never make it wait, and would freeze the
process without adding one byte to the body.
"""

import http.client
import io
import socket
from typing import Any

import gevent

MAX_HEAD_BYTES = 128 * 1024


class TooMuchData(Exception):
    """Not an OSError, so that urllib3 lets it through."""


class Meter(io.RawIOBase):
    def __init__(self, raw: io.RawIOBase) -> None:
        self._raw = raw
        self._reads = 0
        self.allowance = MAX_HEAD_BYTES

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if self.allowance <= 0:
            raise TooMuchData("the answer has far more headers or framing than content")
        self._reads += 1
        if self._reads > 2:
            gevent.sleep(0)
        count = self._raw.readinto(buffer)
        self.allowance -= count or 0
        return count

    def close(self) -> None:
        self._raw.close()
        super().close()


class MeteredResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, method: str | None = None) -> None:
        super().__init__(sock, method=method)
        self.meter = Meter(self.fp.detach())
        self.fp = io.BufferedReader(self.meter)

    def _read_status(self) -> tuple[str, int, str]:
        version, status, reason = super()._read_status()  # type: ignore[misc]
        # http.client skips only 100. It would take a 103 for the answer, and leave the real
        # one on the connection for the next push to read as its own.
        return version, 100 if status < 200 else status, reason
