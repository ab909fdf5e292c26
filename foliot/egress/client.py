"""The HTTP client for pushes. It has no redirects, proxies, cookies, netrc or retries."""

import re
import time
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import cast

import gevent
from urllib3 import Retry, exceptions

from foliot import __version__
from foliot.egress.dialer import Connector, Dialer, Resolver, open_socket
from foliot.egress.failures import Blocked, PushError, TimedOut, Unreachable
from foliot.egress.guard import Guard
from foliot.egress.lookups import resolve_name
from foliot.egress.pools import PinnedConnection, Pools
from foliot.egress.urls import HandlerUrl, read_url
from foliot.egress.wire import TooMuchData
from foliot.logs import quoted
from foliot.plugin import Refused

__all__ = ["Answer", "Blocked", "HandlerClient", "PushError", "TimedOut", "Unreachable"]

MAX_ERROR_BYTES = 64 * 1024

_NO_RETRIES = Retry(total=False)
_USER_AGENT = f"Foliot/{__version__}"
# Room for a body that is sent one byte to a chunk.
_WIRE_BYTES_PER_BODY_BYTE = 6
_MAX_RETRY_AFTER = 365 * 86400.0


@dataclass(frozen=True)
class Answer:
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
        self._pools = Pools(Dialer(guard, resolve, connect), pool_size)

    def post(
        self, url: str, body: bytes, headers: dict[str, str], *, timeout: float, max_bytes: int
    ) -> Answer:
        """`timeout` covers everything from the name lookup to the last byte. Raises `PushError`."""
        try:
            handler = read_url(url)
        except Refused as refusal:
            raise Blocked("handler address is not allowed", f"the URL {refusal}") from None
        if timeout <= 0:
            raise _timed_out(handler, timeout)
        deadline = gevent.Timeout(timeout)
        try:
            with deadline:
                return self._exchange(handler, body, headers, timeout, max_bytes)
        except gevent.Timeout as expired:
            if expired is not deadline:
                raise
            raise _timed_out(handler, timeout) from None
        except (exceptions.HTTPError, OSError, ValueError, TooMuchData) as error:
            raise _failure(handler, timeout, error) from None

    def close(self) -> None:
        self._pools.close()

    def _exchange(
        self,
        handler: HandlerUrl,
        body: bytes,
        headers: dict[str, str],
        timeout: float,
        max_bytes: int,
    ) -> Answer:
        if not any(name.lower() == "user-agent" for name in headers):
            headers = {**headers, "User-Agent": _USER_AGENT}
        if handler.authorization:
            headers = {**headers, "Authorization": handler.authorization}
        response = self._pools.get(handler.endpoint).urlopen(
            "POST",
            handler.target,
            body,
            headers,
            retries=_NO_RETRIES,
            redirect=False,
            assert_same_host=False,
            timeout=timeout,
            preload_content=False,
        )
        limit = max_bytes if 200 <= response.status < 300 else min(max_bytes, MAX_ERROR_BYTES)
        try:
            meter = cast(PinnedConnection, response.connection).meter
            meter.allowance += limit * _WIRE_BYTES_PER_BODY_BYTE
            content = response.read(limit + 1)
        finally:
            # A connection whose answer was read to the end is back in the pool by now.
            response.close()
            response.release_conn()
        retry_after = read_retry_after(response.headers.get("retry-after"), time.time())
        return Answer(response.status, content[:limit], len(content) > limit, retry_after)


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
    cause = next((arg for arg in error.args if isinstance(arg, Exception)), error)
    if isinstance(cause, exceptions.ReadTimeoutError | TimeoutError):
        return _timed_out(handler, timeout)
    # Quoted, because the text may hold what the handler sent.
    detail = f"{handler.endpoint}: {type(cause).__name__}: {quoted(str(cause))}"
    if isinstance(error, exceptions.DecodeError | TooMuchData):
        return Unreachable("handler's answer could not be read", detail)
    return Unreachable("handler unreachable", detail)
