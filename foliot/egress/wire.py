"""One request and its answer on an open socket, with a limit on what the answer may cost.

A gevent timeout fires only while its greenlet waits. A handler that sends interim replies, trailers
or empty gzip blocks faster than they are parsed would never make it wait, and would freeze the
process without adding one byte to the body.
"""

import select
import socket
import ssl
import zlib
from contextlib import suppress

import gevent
import gevent.select
from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser

MAX_HEAD_BYTES = 128 * 1024
MAX_ERROR_BYTES = 64 * 1024

_READ_BYTES = 16 * 1024
# A socket's buffers take this much whether or not the handler reads.
_SMALL_BODY_BYTES = 32 * 1024
_SENT_BYTES_PER_TURN = 512 * 1024
_STALL_AFTER_ANSWER_MS = 1000
_WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)
_HUNG_UP = (BrokenPipeError, ConnectionResetError, ssl.SSLEOFError, ssl.SSLZeroReturnError)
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
        self.has_heard = False
        self._is_over = False
        self._allowance = MAX_HEAD_BYTES
        self._inflater: zlib._Decompress | None = None

    def run(self, sock: socket.socket, head: bytes, body: bytes) -> None:
        self._parser = HttpResponseParser(self)
        # Refusing an untidy answer would repeat a task that is done. Two lengths stay an error.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True,
            lenient_optional_cr_before_lf=True,
            lenient_spaces_after_chunk_size=True,
        )
        try:
            was_sent = self._send(sock, head, body)
            self._read(sock)
        finally:
            del self._parser  # It refers back to this, which only the collector would free.
        self.leaves_connection_clean &= was_sent
        if self._inflater and not self._inflater.eof and len(self.body) <= self.limit:
            raise Unreadable("the compressed answer breaks off")

    def _send(self, sock: socket.socket, head: bytes, body: bytes) -> bool:
        """Whether all of it went. A handler may answer, and hang up, without reading a task."""
        timeout = sock.gettimeout()
        try:
            if len(body) <= _SMALL_BODY_BYTES:
                sock.sendall(head + body)
                return True
            sock.sendall(head)
            sock.settimeout(0)
            return self._send_while_listening(sock, memoryview(body))
        except _HUNG_UP:
            return False
        finally:
            sock.settimeout(timeout)

    def _send_while_listening(self, sock: socket.socket, rest: memoryview) -> bool:
        """Each poll lets other greenlets run, even if the socket is ready."""
        poll = gevent.select.poll()
        poll.register(sock, select.POLLIN | select.POLLOUT)
        while rest := rest[_send_some(sock, rest[:_SENT_BYTES_PER_TURN]) :]:
            if not self._is_over:
                poll.poll()
                with suppress(*_WOULD_BLOCK):
                    if not self._receive(sock):
                        return False
            elif self.status >= 300:
                return False
            else:
                # A handler that accepts a task first and reads it afterwards must get all of it.
                poll.modify(sock, select.POLLOUT)
                if not poll.poll(_STALL_AFTER_ANSWER_MS):
                    return False
        return True

    def _read(self, sock: socket.socket) -> None:
        while not self._is_over and self._receive(sock):
            if not self._is_over:
                gevent.sleep(0)
        # An error's status is enough. Closing on an unread task can destroy what follows it.
        if self._is_over or self.status >= 300:
            return
        is_chunked = self.headers.get(b"transfer-encoding", b"").lower().endswith(b"chunked")
        if not self.status or is_chunked or b"content-length" in self.headers:
            raise ConnectionError("the connection ended before the answer did")

    def _receive(self, sock: socket.socket) -> bool:
        """False once the connection has ended."""
        try:
            data = sock.recv(_READ_BYTES)
        except (ConnectionError, ssl.SSLError) as error:
            if self.status < 300 or isinstance(error, _WOULD_BLOCK):
                raise
            return False
        if not data:
            return False
        self.has_heard = True
        self._parse(data)
        self._allowance -= len(data)
        if self._allowance <= 0 and not self._is_over:
            raise Unreadable("the answer has far more headers or framing than content")
        return True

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


def _send_some(sock: socket.socket, data: memoryview) -> int:
    """As much as goes without waiting. TLS takes only 16 KiB at a time."""
    sent = 0
    with suppress(*_WOULD_BLOCK):
        while sent < len(data) and (taken := sock.send(data[sent:])):
            sent += taken
    return sent
