"""The HTTP client for pushes. It has no redirects, proxies, cookies or netrc.

It writes its requests itself: a general client cost more than all the rest of a push.
"""

import re
import ssl
import time
from collections.abc import Callable
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import cast

from gevent.event import AsyncResult
from msgspec import Struct

from foliot import __version__
from foliot.common.logs import quoted
from foliot.egress import certificates
from foliot.egress.dialer import Connector, Dialer, Resolver, open_socket
from foliot.egress.exchange import Exchange
from foliot.egress.failures import Blocked, PushError, TimedOut, Unreachable
from foliot.egress.guard import Guard
from foliot.egress.lookups import resolve_name
from foliot.egress.pool import Pool
from foliot.egress.urls import HandlerUrl, read_url
from foliot.egress.wire import AnswerReader, Unreadable
from foliot.plugin import Refused

__all__ = ["Answer", "Blocked", "HandlerClient", "PushError", "TimedOut", "Unreachable"]

_MAX_RETRY_AFTER = 365 * 86400.0


class Answer(Struct, frozen=True):
    status: int
    body: bytes
    truncated: bool
    """The body went on past the limit."""
    retry_after: float | None
    """In seconds from now."""


class HandlerClient:
    """For the greenlets of one thread. Keeps at most `pool_size` idle sockets, over all hosts."""

    def __init__(
        self,
        guard: Guard,
        pool_size: int,
        *,
        resolve: Resolver = resolve_name,
        connect: Connector = open_socket,
    ) -> None:
        self._pool = Pool(Dialer(guard, resolve, connect), pool_size)

    def post(
        self, url: str, body: bytes, headers: dict[str, str], *, timeout: float, max_bytes: int
    ) -> Answer:
        """`timeout` covers everything from the name lookup to the last byte. Raises `PushError`."""
        return self._request("POST", url, body, headers, timeout, max_bytes)

    def get(self, url: str, *, timeout: float, max_bytes: int) -> Answer:
        return self._request("GET", url, b"", {}, timeout, max_bytes)

    def _request(
        self,
        method: str,
        url: str,
        body: bytes,
        headers: dict[str, str],
        timeout: float,
        max_bytes: int,
    ) -> Answer:
        outcome: AsyncResult[Answer | Exception] = AsyncResult()
        exchange = self.prepare(method, url, body, headers, timeout, max_bytes, outcome.set)
        try:
            exchange.start()
            heard = cast(Answer | Exception, outcome.get())
        finally:
            exchange.cancel()
        if isinstance(heard, Exception):
            raise heard
        return heard

    def prepare(
        self,
        method: str,
        url: str,
        body: bytes,
        headers: dict[str, str],
        timeout: float,
        max_bytes: int,
        done: Callable[[Answer | Exception], None],
    ) -> Exchange:
        """For a caller that cannot wait. It raises `PushError`, or gives one to `done` later."""
        try:
            handler = read_url(url)
        except Refused as refusal:
            raise Blocked("handler address is not allowed", f"the URL {refusal}") from None
        if timeout <= 0:
            raise _timed_out(handler, timeout)

        def on_end(outcome: AnswerReader | Exception) -> None:
            if isinstance(outcome, AnswerReader):
                done(_answer(outcome))
            elif isinstance(outcome, OSError | ValueError | Unreadable):
                done(_failure(handler, timeout, outcome))
            else:
                done(outcome)

        head = _head(method, url, headers, len(body))
        return Exchange(self._pool, handler.endpoint, head, body, timeout, max_bytes, on_end)

    def close(self) -> None:
        self._pool.close()


def _answer(read: AnswerReader) -> Answer:
    body, limit, retry_after = read.body, read.limit, read.headers.get(b"retry-after")
    delay = read_retry_after(retry_after.decode("latin-1"), time.time()) if retry_after else None
    return Answer(read.status, bytes(body[:limit]), len(body) > limit, delay)


def _head(method: str, url: str, headers: dict[str, str], length: int) -> bytes:
    lines = [_first_lines(method, url), *map(": ".join, headers.items())]
    if not "".join(lines[1:]).isprintable():
        raise ValueError("a header holds a control character")
    lines.append(f"Content-Length: {length}\r\n\r\n" if method == "POST" else "\r\n")
    return "\r\n".join(lines).encode()


@lru_cache(maxsize=1024)
def _first_lines(method: str, url: str) -> str:
    handler = read_url(url)
    lines = [
        f"{method} {handler.target} HTTP/1.1",
        f"Host: {handler.endpoint.authority}",
        f"User-Agent: Foliot/{__version__}",
        "Accept-Encoding: identity",
    ]
    if handler.authorization:
        lines.append(f"Authorization: {handler.authorization}")
    return "\r\n".join(lines)


def read_retry_after(value: str | None, now: float) -> float | None:
    if not value:
        return None
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value.strip()):
        return min(float(value), _MAX_RETRY_AFTER)
    try:
        moment = parsedate_to_datetime(value)
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - now
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 0.0), _MAX_RETRY_AFTER)


def _timed_out(handler: HandlerUrl, timeout: float) -> TimedOut:
    detail = f"{handler.endpoint}: no complete answer within {timeout:g} s"
    return TimedOut("handler did not answer in time", detail)


def _failure(handler: HandlerUrl, timeout: float, error: Exception) -> PushError:
    if isinstance(error, TimeoutError):
        return _timed_out(handler, timeout)
    # Quoted, because the text may hold what the handler sent.
    detail = f"{handler.endpoint}: {type(error).__name__}: {quoted(str(error))}"
    if isinstance(error, ssl.SSLCertVerificationError):
        return Unreachable(certificates.explain(error), detail)
    if isinstance(error, Unreadable):
        return Unreachable("handler's answer could not be read", detail)
    return Unreachable("handler unreachable", detail)
