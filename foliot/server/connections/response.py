"""Writing an application's reply, so that a small one leaves in a single packet."""

import re
import time
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any
from wsgiref.handlers import format_date_time

from gunicorn import SERVER

from foliot.server.connections.channel import Channel
from foliot.server.connections.request import Request

_SMALL_BODY_BYTES = 64 * 1024
_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_TEXT = re.compile(r"[\t -~\x80-\xff]*")
_STATUS = re.compile(rf"[0-9]{{3}}( {_TEXT.pattern})?")
_SET_BY_THE_SERVER = {
    "connection",
    "date",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "server",
    "te",
    "trailers",
    "transfer-encoding",
    "upgrade",
}


class Response:
    """gunicorn's hooks and access log get it in place of their own."""

    def __init__(self, request: Request, channel: Channel, worker: Any) -> None:
        self.req = request
        self._channel = channel
        self._worker = worker
        self.status: str | None = None
        self.status_code = self.sent = 0
        self.headers: list[tuple[str, str]] = []
        self.response_length: int | None = None
        self.headers_sent = self.chunked = self.must_close = self._has_body = False
        self.was_overtaken = False
        """Whether the next request was on its way before this reply was."""

    def force_close(self) -> None:
        self.must_close = True

    def should_close(self) -> bool:
        return self.must_close or self.req.should_close() or not self._worker.alive

    def start_response(
        self, status: str, headers: Iterable[tuple[str, str]], exc_info: Any = None
    ) -> Callable[[bytes], None]:
        if exc_info and self.headers_sent:
            raise exc_info[1].with_traceback(exc_info[2])
        if self.status is not None and not exc_info:
            raise AssertionError("start_response was called twice")
        code, kept, length = _code_of(status), [], None
        is_empty = code < 200 or code == 204
        for name, value in headers:
            lowered = _lowered(name, value)
            if lowered == "content-length":
                if is_empty:
                    continue
                length = int(value)
            if lowered not in _SET_BY_THE_SERVER:
                kept.append((name, value.strip(" \t")))
        self.status, self.status_code = status, code
        self.headers, self.response_length = kept, length
        self._has_body = not (is_empty or code == 304 or self.req.method == "HEAD")
        has_unknown_length = self._has_body and length is None
        self.chunked = has_unknown_length and self.req.version >= (1, 1)
        if has_unknown_length and not self.chunked:
            self.force_close()
        return self.write

    def send_early_hints(self, headers: Iterable[tuple[str | bytes, str | bytes]]) -> None:
        """gunicorn's `wsgi.early_hints`."""
        if self.headers_sent or self.req.version < (1, 1):
            return
        head = "HTTP/1.1 103 Early Hints\r\n"
        for header in headers:
            name, value = (x.decode("latin-1") if isinstance(x, bytes) else x for x in header)
            _lowered(name, value)
            head += f"{name}: {value}\r\n"
        self._channel.send(f"{head}\r\n".encode("latin-1"))

    def write(self, data: bytes) -> None:
        if not isinstance(data, bytes):
            raise TypeError(f"A reply is made of bytes, not of {type(data).__name__}")
        if not self._has_body:
            data = b""
        elif self.response_length is not None:
            data = data[: max(self.response_length - self.sent, 0)]
        self.sent += len(data)
        if self.chunked and data:
            data = b"%X\r\n%b\r\n" % (len(data), data)
        self._send(data)

    def close(self) -> None:
        if self._has_body and self.sent < (self.response_length or 0):
            self.force_close()  # Or the client would take the next reply for the rest of this one.
        if self.chunked or not self.headers_sent:
            self._send(b"0\r\n\r\n" if self.chunked else b"")

    def _send(self, data: bytes) -> None:
        if not self.headers_sent:
            head = self._begin()
            if len(data) <= _SMALL_BODY_BYTES:
                data = head + data
            else:
                self._channel.send(head)
        if data:
            self._channel.send(data)

    def _begin(self) -> bytes:
        if self.status is None:
            raise AssertionError("start_response was not called")
        self.headers_sent, self._channel.owes_continue = True, False
        self.must_close = self.should_close()
        # Some clients follow a body with an empty line, which begins no request.
        self.was_overtaken = self._channel.noticed() - self.req.body.unread > len(b"\r\n")
        head = (
            f"HTTP/1.{self.req.version[1]} {self.status}\r\n"
            f"Server: {SERVER}\r\nDate: {http_date(int(time.time()))}\r\n"
            f"Connection: {'close' if self.must_close else 'keep-alive'}\r\n"
        )
        if self.chunked:
            head += "Transfer-Encoding: chunked\r\n"
        for name, value in self.headers:
            head += f"{name}: {value}\r\n"
        return f"{head}\r\n".encode("latin-1")


http_date = lru_cache(maxsize=1)(format_date_time)


@lru_cache(maxsize=128)
def _code_of(status: str) -> int:
    if not _STATUS.fullmatch(status):
        raise ValueError(f"{status!r} is not an HTTP status")
    return int(status[:3])


def _lowered(name: str, value: str) -> str:
    """The name in lower case, if the header is fit to send. A line break would forge another."""
    if not _TEXT.fullmatch(value):
        raise ValueError(f"The reply's header {name!r} has a character that cannot be sent")
    return _lowered_name(name)


@lru_cache(maxsize=128)
def _lowered_name(name: str) -> str:
    if not _TOKEN.fullmatch(name):
        raise ValueError(f"{name!r} cannot be the name of a header")
    return name.lower()
