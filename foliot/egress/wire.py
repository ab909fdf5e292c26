"""One request and its answer on an open socket, with a limit on what the answer may cost.

A gevent timeout fires only while its greenlet waits. A handler that sends interim replies, trailers
or empty gzip blocks faster than they are parsed would never make it wait, and would freeze the
process without adding one byte to the body.
"""

import socket
import ssl
import zlib
from contextlib import suppress

import gevent
from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser

MAX_HEAD_BYTES = 128 * 1024
MAX_ERROR_BYTES = 64 * 1024

_READ_BYTES = 16 * 1024
# Room for a body that is sent one byte to a chunk.
_WIRE_BYTES_PER_BODY_BYTE = 6
_COMPRESSED = (b"gzip", b"x-gzip", b"deflate")
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


class Unreadable(Exception):
    """The answer began as HTTP, but its content cannot be had."""


class Exchange:
    """The `on_` methods are called by the parser."""

    def __init__(self, max_bytes: int) -> None:
        self.status = 0
        self.headers: dict[bytes, bytes] = {}
        self.body = bytearray()
        """One byte longer than `limit`, if it went on past that."""
        self.limit = max_bytes
        self.leaves_connection_clean = False
        self._is_over = False
        self._allowance = MAX_HEAD_BYTES
        self._inflater: zlib._Decompress | None = None

    def run(self, sock: socket.socket, request: bytes) -> None:
        was_sent = False
        # A handler may answer, and hang up, before it has read a large task.
        with suppress(BrokenPipeError, ConnectionResetError, ssl.SSLEOFError):
            sock.sendall(request)
            was_sent = True
        self._parser = HttpResponseParser(self)
        # Refusing an untidy answer would repeat a task that is done. Two lengths stay an error.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True,
            lenient_optional_cr_before_lf=True,
            lenient_spaces_after_chunk_size=True,
        )
        try:
            self._read(sock)
        finally:
            del self._parser  # It refers back to this, which only the collector would free.
        self.leaves_connection_clean &= was_sent
        if self._inflater and not self._inflater.eof and len(self.body) <= self.limit:
            raise Unreadable("the compressed answer breaks off")

    def _read(self, sock: socket.socket) -> None:
        while data := sock.recv(_READ_BYTES):
            self._parse(data)
            if self._is_over:
                return
            self._allowance -= len(data)
            if self._allowance <= 0:
                raise Unreadable("the answer has far more headers or framing than content")
            gevent.sleep(0)
        is_chunked = self.headers.get(b"transfer-encoding", b"").lower().endswith(b"chunked")
        if not self.status or is_chunked or b"content-length" in self.headers:
            raise ConnectionError("the connection ended before the answer did")

    def _parse(self, data: bytes) -> None:
        try:
            self._parser.feed_data(data)
        except (HttpParserError, HttpParserUpgrade) as error:
            self.leaves_connection_clean = False
            if isinstance(error.__context__, zlib.error):
                raise Unreadable(str(error.__context__)) from None
            if not self._is_over:
                raise ConnectionError(f"the answer is not HTTP: {error}") from None

    def on_message_begin(self) -> None:
        # What follows the answer must not be read by the next push as its own.
        self.leaves_connection_clean = False

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:
            self.headers[name.lower().rstrip()] = value.strip()

    def on_headers_complete(self) -> None:
        if self.status:
            return
        if (status := self._parser.get_status_code()) < 200:
            self.headers.clear()
            return
        self.status = status
        if status >= 300:
            self.limit = min(self.limit, MAX_ERROR_BYTES)
        self._allowance += self.limit * _WIRE_BYTES_PER_BODY_BYTE

    def on_body(self, data: bytes) -> None:
        if self._is_over:
            return
        room = self.limit + 1 - len(self.body)
        if self.headers.get(b"content-encoding", b"").lower() in _COMPRESSED:
            self._inflater = self._inflater or zlib.decompressobj(_GZIP_OR_ZLIB)
            data = self._inflater.decompress(data, room)
            if self._inflater.unused_data:
                raise zlib.error("more follows the end of the compressed answer")
        self.body += data[:room]
        self._is_over = len(self.body) > self.limit

    def on_message_complete(self) -> None:
        if self.status and not self._is_over:
            self._is_over = True
            self.leaves_connection_clean = self._parser.should_keep_alive()
