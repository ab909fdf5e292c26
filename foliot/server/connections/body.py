"""A request's body as `wsgi.input`, which takes from the connection only what is asked for."""

import re
import sys
from collections.abc import Iterator
from io import BytesIO
from types import SimpleNamespace

from httptools import HttpParserError, HttpRequestParser

from foliot.server.connections.channel import Channel
from foliot.web import wire
from foliot.web.wire import MAX_HEADER_BYTES, BodyRefused

_TOKEN = rb"[!#$%&'*+.^_`|~0-9A-Za-z-]+"
_QUOTED = rb'"(?:[^"\\\r\n]|\\[^\r\n])*"'
# httptools alone would also take an extension with no name, or with half of its value quoted.
_SIZE_LINE = re.compile(rb"([0-9A-Fa-f]+)(?:;%b(?:=(?:%b|%b))?)*\r\n" % (_TOKEN, _TOKEN, _QUOTED))
# A proxy may have acted on these among the headers, so they cannot come again afterwards.
_NEVER_TRAILERS = {
    b"authorization",
    b"content-length",
    b"host",
    b"te",
    b"trailer",
    b"transfer-encoding",
}


class Body:
    """Of a declared length."""

    def __init__(self, channel: Channel, length: int) -> None:
        self._channel = channel
        self.unread = length
        """Of the body, or of the chunk that is being read."""

    def has_arrived(self) -> bool:
        """Whether the rest can be read, or skipped, without waiting for the sender."""
        return self.unread <= len(self._channel.buffer)

    def read(self, size: int | None = None) -> bytes:
        return self._read(size, one_line=False)

    def readline(self, size: int | None = None) -> bytes:
        return self._read(size, one_line=True)

    def readlines(self, hint: int | None = None) -> list[bytes]:
        return list(self)

    def __iter__(self) -> Iterator[bytes]:
        return self

    def __next__(self) -> bytes:
        if line := self.readline():
            return line
        raise StopIteration

    def _read(self, size: int | None, one_line: bool) -> bytes:
        wanted = sys.maxsize if size is None or size < 0 else size
        buffer, result = self._channel.buffer, BytesIO()
        while wanted and (self.unread or self._begin_chunk()):
            if not buffer:
                self._channel.receive(self.unread)
            count = min(wanted, self.unread, len(buffer))
            if one_line and (end := buffer.find(b"\n", 0, count)) >= 0:
                count = wanted = end + 1
            result.write(self._take(count))
            self.unread -= count
            wanted -= count
        return result.getvalue()

    def _take(self, count: int) -> bytearray:
        buffer = self._channel.buffer
        taken = buffer[:count]
        del buffer[:count]
        return taken

    def _begin_chunk(self) -> bool:
        return False


class ChunkedBody(Body):
    """httptools judges every byte. It cannot say where it stopped, so it gets a line at a time."""

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel, 0)
        self.trailers: list[tuple[str, str]] = []
        self._has_begun = self._has_ended = False
        self._failure: BaseException | None = None
        self._fields: list[tuple[bytes, bytes]] = []
        note = self._fields.append
        self._parser = HttpRequestParser(SimpleNamespace(on_header=lambda *field: note(field)))
        # The parser of the real head would skip the body of a request that offers an upgrade.
        self._parser.feed_data(b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n")
        self._fields.clear()

    def has_arrived(self) -> bool:
        return self._has_ended

    def _take(self, count: int) -> bytearray:
        taken = super()._take(count)
        try:
            self._parser.feed_data(taken)
        except HttpParserError as error:
            raise wire.not_http(str(error), BodyRefused) from None
        return taken

    def _begin_chunk(self) -> bool:
        if self._failure:
            raise self._failure
        if self._has_ended:
            return False
        try:
            self.unread = self._read_size()
            if not self.unread:
                self._read_trailers()
        except BaseException as error:
            self._failure = error  # Where the next line begins is no longer known.
            raise
        return not self._has_ended

    def _read_size(self) -> int:
        if self._has_begun and self._line(2) != b"\r\n":
            raise wire.not_http("a chunk is longer than its size", BodyRefused)
        self._has_begun = True
        line = self._line(MAX_HEADER_BYTES)
        if line and (size := _SIZE_LINE.fullmatch(line)):
            return int(size[1], 16)
        if not line and b";" in self._channel.buffer[:MAX_HEADER_BYTES]:
            raise wire.long_chunk_extensions()
        raise wire.not_http("a chunk does not begin with its size", BodyRefused)

    def _read_trailers(self) -> None:
        room, count = MAX_HEADER_BYTES, 0
        while (line := self._line(room)) != b"\r\n":
            if not line:
                raise wire.large_headers(BodyRefused)
            room, count = room - len(line), count + 1
        names = {name.lower() for name, _ in self._fields}
        if count != len(self._fields) or names & _NEVER_TRAILERS:
            raise wire.not_http("a trailer is not allowed", BodyRefused)
        self.trailers += [
            (name.decode().upper(), value.decode("latin-1").rstrip(" \t"))
            for name, value in self._fields
        ]
        self._has_ended = True

    def _line(self, limit: int) -> bytes | None:
        """None if it is longer than the limit."""
        buffer = self._channel.buffer
        while (end := buffer.find(b"\n", 0, limit)) < 0:
            if len(buffer) >= limit:
                return None
            self._channel.receive()
        line = bytes(self._take(end + 1))
        if not line.endswith(b"\r\n"):
            raise wire.not_http("a line ends without a carriage return", BodyRefused)
        return line
