"""gunicorn's request parser, held to Foliot's limits whatever gunicorn's own settings are."""

from collections.abc import Callable
from typing import Any

from gunicorn.http import body, message
from gunicorn.http.errors import InvalidChunkSize, LimitRequestHeaders

from foliot.server.connections.channel import Inbox
from foliot.web.wire import LONG_CHUNK_LINE, MAX_HEADER_BYTES


class Request(message.Request):  # type: ignore[misc]
    """Making one reads the request line and the headers."""

    # Turns off gunicorn's 417 and its early 100 Continue.
    _policy_expect_continue = False

    def __init__(self, cfg: Any, inbox: Inbox, peer: Any, may_stay_open: Callable[[], bool]):
        self._received = 0
        self._may_stay_open = may_stay_open
        super().__init__(cfg, inbox, peer)
        if self._received - inbox.buffered() > MAX_HEADER_BYTES:
            raise LimitRequestHeaders("")
        options = self.tokens("CONNECTION") or ()
        self.asked_to_close = "close" in options or (
            self.version < (1, 1) and "keep-alive" not in options
        )

    def tokens(self, header: str) -> set[str] | None:
        """The members of a comma-separated header, named in capitals; None if it is absent."""
        values = [value for name, value in self.headers if name == header]
        return {token.strip() for token in ",".join(values).lower().split(",")} if values else None

    def parse(self, unreader: Inbox) -> Any:
        self._use_fast = False
        self.limit_request_line = 0
        self.limit_request_fields = MAX_HEADER_BYTES
        self.limit_request_field_size = self.max_buffer_headers = MAX_HEADER_BYTES
        return super().parse(unreader)

    def read_into(self, unreader: Inbox, buf: bytearray, stop: bool = False) -> None:
        if self._received >= MAX_HEADER_BYTES:
            raise LimitRequestHeaders("")
        data = unreader.read()
        self._received += len(data)
        buf += data

    def set_body_reader(self) -> None:
        super().set_body_reader()
        reader = self.body.reader
        if isinstance(reader, body.ChunkedReader):
            reader = _ChunkedReader(self, self.unreader)
        self.body: _Body = _Body(reader)

    def should_close(self) -> bool:
        """gunicorn asks as the reply begins, and again after it."""
        if (
            self.asked_to_close
            or self.method == "CONNECT"
            or not self.body.has_arrived()
            or not self._may_stay_open()
        ):
            self.force_close()
        return bool(self.must_close)


class _Body(body.Body):  # type: ignore[misc]
    def read(self, size: int | None = None) -> Any:
        # gunicorn reads ahead, and so would wait for bytes beyond a limit already passed.
        if size is not None and size > 0 and not self.buf.tell():
            return self._read_reader(size)
        return super().read(size)

    def has_arrived(self) -> bool:
        """Whether whatever is still unread can be skipped without waiting for the sender."""
        if self.failed:
            return False
        if isinstance(self.reader, body.ChunkedReader):
            return self.reader.parser is None
        return bool(self.reader.length <= self.reader.unreader.buffered())


class _ChunkedReader(body.ChunkedReader):  # type: ignore[misc]
    def parse_chunk_size(self, unreader: Inbox, data: bytes | None = None) -> Any:
        # gunicorn lets a long line pass when its end comes in the read that crosses the limit.
        line = bytearray(data or b"")
        while line.find(b"\r\n", 0, MAX_HEADER_BYTES) < 0:
            if len(line) >= MAX_HEADER_BYTES:
                raise InvalidChunkSize(LONG_CHUNK_LINE if b";" in line else b"")
            self.read_into(unreader, line)
        return super().parse_chunk_size(unreader, line)
