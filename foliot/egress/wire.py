"""Reading one answer from its bytes, with a limit on what it may cost.

A handler can send interim replies, trailers or empty gzip blocks without end, and never add one
byte to the body. So the bytes on the wire have a limit as well.
"""

import zlib

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser

MAX_HEAD_BYTES = 128 * 1024
MAX_ERROR_BYTES = 64 * 1024

# Room for a body that is sent one byte to a chunk.
_WIRE_BYTES_PER_BODY_BYTE = 6
_COMPRESSED = (b"gzip", b"x-gzip", b"deflate")
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


class Unreadable(Exception):
    """The answer began as HTTP, but its content cannot be had."""


class AnswerReader:
    """The `on_` methods are called by the parser."""

    def __init__(self, max_bytes: int) -> None:
        self.status = 0
        self.headers: dict[bytes, bytes] = {}
        self.body = bytearray()
        """One byte longer than `limit`, if it went on past that."""
        self.limit = max_bytes
        self.leaves_connection_clean = False
        self.has_heard = False
        self.is_over = False
        self._allowance = MAX_HEAD_BYTES
        self._inflater: zlib._Decompress | None = None
        self._parser = HttpResponseParser(self)
        # Refusing an untidy answer would repeat a task that is done. Two lengths stay an error.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True,
            lenient_optional_cr_before_lf=True,
            lenient_spaces_after_chunk_size=True,
        )

    def feed(self, data: bytes) -> None:
        self.has_heard = True
        self._parse(data)
        self._allowance -= len(data)
        if self._allowance <= 0 and not self.is_over:
            raise Unreadable("the answer has far more headers or framing than content")

    def check_complete(self) -> None:
        """Once it is over, or the connection has ended."""
        # An error's status is enough. Closing on an unread task can destroy what follows it.
        if not self.is_over and self.status < 300:
            is_chunked = self.headers.get(b"transfer-encoding", b"").lower().endswith(b"chunked")
            if not self.status or is_chunked or b"content-length" in self.headers:
                raise ConnectionError("the connection ended before the answer did")
        if self._inflater and not self._inflater.eof and len(self.body) <= self.limit:
            raise Unreadable("the compressed answer breaks off")

    def close(self) -> None:
        del self._parser  # It refers back to this, which only the collector would free.

    def _parse(self, data: bytes) -> None:
        try:
            self._parser.feed_data(data)
        except (HttpParserError, HttpParserUpgrade) as error:
            self.leaves_connection_clean = False
            if isinstance(error.__context__, zlib.error):
                raise Unreadable(str(error.__context__)) from None
            if not self.is_over:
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
        if self.is_over:
            return
        room = self.limit + 1 - len(self.body)
        if self.headers.get(b"content-encoding", b"").lower() in _COMPRESSED:
            self._inflater = self._inflater or zlib.decompressobj(_GZIP_OR_ZLIB)
            data = self._inflater.decompress(data, room)
            if self._inflater.unused_data:
                raise zlib.error("more follows the end of the compressed answer")
        self.body += data[:room]
        self.is_over = len(self.body) > self.limit

    def on_message_complete(self) -> None:
        if self.status and not self.is_over:
            self.is_over = True
            self.leaves_connection_clean = self._parser.should_keep_alive()
