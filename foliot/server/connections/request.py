"""A request's line and headers, parsed by httptools within Foliot's limits."""

import re
from typing import Any

from gunicorn.util import split_request_uri
from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser

from foliot.server.connections.body import Body, ChunkedBody
from foliot.server.connections.channel import Channel
from foliot.server.connections.trust import Trust
from foliot.web import wire
from foliot.web.wire import MAX_HEADER_BYTES

# httptools alone would also take RTSP, HTTP/0.9, HTTP/2.0 and extra spaces.
_REQUEST_LINE = re.compile(rb"([A-Z_-]+) ([!-~]+) HTTP/1\.([01])\r\n")
# A proxy and this server might each believe a different one of two.
_ONLY_ONCE = {"HOST", "CONTENT-TYPE", "CONTENT-LENGTH", "TRANSFER-ENCODING"}
_FOR_THE_SERVER = {*_ONLY_ONCE, "CONNECTION", "EXPECT"}


class Request:
    """Making one reads the head. gunicorn's hooks and access log get it in place of their own."""

    method: str
    uri: str
    path: str
    query: str
    fragment: str
    version: tuple[int, int]
    scheme: str

    def __init__(self, channel: Channel, peer: Any, trust: Trust) -> None:
        self.peer_addr = self.remote_addr = peer
        self.headers: list[tuple[str, str]] = []
        """Named in capitals."""
        self.trailers: list[tuple[str, str]] = []
        self._read_head(channel)
        self._split_target()
        self._own = self._sift_headers(trust)
        self.has_host = "HOST" in self._own
        self.body = self._frame_body(channel)
        options = self.tokens("CONNECTION") or ()
        self.asked_to_close = "close" in options or (
            self.version < (1, 1) and "keep-alive" not in options
        )
        # What follows a CONNECT is meant for a tunnel.
        self.must_close = self.asked_to_close or self.method == "CONNECT"

    def tokens(self, header: str) -> set[str] | None:
        """The members of CONNECTION or EXPECT; None if it is absent."""
        value = self._own.get(header)
        return None if value is None else {each.strip(" \t") for each in value.lower().split(",")}

    def force_close(self) -> None:
        self.must_close = True

    def should_close(self) -> bool:
        return self.must_close or not self.body.has_arrived()

    def on_header(self, name: bytes, value: bytes) -> None:
        """Called by httptools."""
        self.headers.append((name.upper().decode(), value.decode("latin-1").rstrip(" \t")))

    def _read_head(self, channel: Channel) -> None:
        """The parser cannot say where it stopped, so it gets nothing beyond the empty line."""
        buffer, parser, parsed = channel.buffer, HttpRequestParser(self), 0
        while (end := buffer.find(b"\r\n\r\n", max(parsed - 3, 0), MAX_HEADER_BYTES)) < 0:
            # A fault in what has come so far is answered without waiting for the rest.
            _feed(parser, buffer[parsed:MAX_HEADER_BYTES])
            if len(buffer) >= MAX_HEADER_BYTES:
                raise wire.large_headers()
            if buffer.find(b"\n") >= parsed:
                self._read_request_line(buffer)
            parsed = len(buffer)
            channel.receive()
        end += 4
        _feed(parser, buffer[parsed:end])
        self._read_request_line(buffer)
        if buffer.count(b"\n", 0, end) != len(self.headers) + 2:
            raise wire.not_http("a header is not one line")
        del buffer[:end]

    def _read_request_line(self, buffer: bytearray) -> None:
        line = _REQUEST_LINE.match(buffer)
        if line is None:
            raise wire.not_http("the request line is not that of HTTP/1.0 or HTTP/1.1")
        self.method, self.uri = line[1].decode(), line[2].decode()
        self.version = (1, int(line[3]))

    def _split_target(self) -> None:
        uri = self.uri
        if uri[0] == "/":
            address, _, self.fragment = uri.partition("#")
            self.path, _, self.query = address.partition("?")
            return
        if not ("://" in uri or self.method == "CONNECT" or (self.method, uri) == ("OPTIONS", "*")):
            raise wire.not_http("the target is neither a path nor a URL")
        try:
            _, _, self.path, self.query, self.fragment = split_request_uri(uri)
        except ValueError:
            raise wire.not_http("the target is not a valid URL") from None

    def _sift_headers(self, trust: Trust) -> dict[str, str]:
        """Apply the trust in the peer, and return the headers that the server itself acts on."""
        own: dict[str, str] = {}
        is_secure: bool | None = None
        kept, scheme_headers = [], trust.scheme_headers
        for header in self.headers:
            name, value = header
            if name in _FOR_THE_SERVER:
                if name not in own:
                    own[name] = value
                elif name in _ONLY_ONCE:
                    raise wire.not_http(f"{name.title()} is repeated")
                else:
                    own[name] += f",{value}"
            if name in scheme_headers:
                said_before, is_secure = is_secure, value == scheme_headers[name]
                if said_before not in (None, is_secure):
                    raise wire.not_http("the headers disagree about the scheme")
            if "_" not in name or trust.keeps_underscored(name):
                kept.append(header)
        self.headers, self.scheme = kept, "https" if is_secure else "http"
        return own

    def _frame_body(self, channel: Channel) -> Body:
        coding, length = self._own.get("TRANSFER-ENCODING"), self._own.get("CONTENT-LENGTH")
        if coding is None:
            try:
                return Body(channel, 0 if length is None else int(length))
            except ValueError:  # httptools allows only digits, but any number of leading zeros.
                raise wire.not_http("Content-Length is not a number of bytes") from None
        if coding.lower() != "chunked" or length is not None or self.version < (1, 1):
            raise wire.not_http("Transfer-Encoding must be chunked alone, with no Content-Length")
        body = ChunkedBody(channel)
        self.trailers = body.trailers
        return body


def _feed(parser: HttpRequestParser, data: bytearray) -> None:
    try:
        parser.feed_data(data)
    except HttpParserUpgrade:
        pass  # The head is whole, and an offer to change protocol may be ignored.
    except HttpParserError as error:
        raise wire.not_http(str(error)) from None  # Its messages never quote the request.
