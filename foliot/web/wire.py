"""Reading a request's body within its limits, and the refusals that need no workflow.

gunicorn's master imports this module before gevent has patched anything: keep its imports light.
"""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from http import HTTPStatus
from itertools import count
from wsgiref.types import StartResponse, WSGIEnvironment

import gevent
from gunicorn.http.errors import InvalidChunkSize, LimitRequestHeaders, ParseException

from foliot.common.logs import quoted
from foliot.plugin import Reply

MAX_HEADER_BYTES = 16_384

CLOSE_CONNECTION = "foliot.close_connection"
"""The server's entry in the WSGI environment: call it to make this reply the connection's last."""

STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}

INTERNAL_ERROR = Reply.json({"error": "internal_error"}, 500)

_TIMEOUT_STEPS = 10
_LONG_CHUNK_LINE = b"line over"
"""How gunicorn's `InvalidChunkSize` begins when the extensions are too long."""

log = logging.getLogger(__name__)


class Refusal(Exception):
    """A request turned away before its body was read in full. `reason` is a sentence."""

    def __init__(self, status: int, code: str, reason: str, /, **details: str | int) -> None:
        super().__init__(reason)
        self.code = code
        self.reason = reason
        self.reply = Reply.json({"error": code, **details}, status)

    def log(self, sender: str | None, method: str | None = None, path: str = "") -> None:
        request = f" for {method} {quoted(path)}" if method else ""
        log.warning(
            "webhook: refused %d %s%s from %s: %s",
            self.reply.status,
            self.code,
            request,
            sender or "a local socket",
            self.reason,
        )


class BodyRefused(Refusal):
    """A body that is too large, late, cut short or malformed."""


def request_timeout_ms(body_timeout_ms: int) -> int:
    """How long a request may take from its first byte to its last."""
    return max(300_000, 2 * body_timeout_ms + 3000)


def late_request(body_timeout_ms: int, kind: type[Refusal] = Refusal) -> Refusal:
    whole_ms = request_timeout_ms(body_timeout_ms)
    return kind(
        408,
        "request_timeout",
        f"The headers took over {body_timeout_ms} ms, or the whole request over {whole_ms} ms.",
        headers_timeout_ms=body_timeout_ms,
        request_timeout_ms=whole_ms,
    )


def large_headers(kind: type[Refusal] = Refusal) -> Refusal:
    reason = f"The headers are larger than {MAX_HEADER_BYTES} bytes."
    return kind(431, "header_fields_too_large", reason, max_header_bytes=MAX_HEADER_BYTES)


def long_chunk_extensions() -> Refusal:
    return BodyRefused(413, "chunk_extensions_too_large", "A chunk's extensions are too long.")


def cut_short(kind: type[Refusal] = Refusal) -> Refusal:
    return kind(400, "bad_request", "The connection ended before the request did.")


def not_http(fault: str, kind: type[Refusal] = Refusal) -> Refusal:
    """`fault` is logged, so it must not quote the request, which may hold a secret."""
    return kind(400, "bad_request", f"The request is not valid HTTP ({fault}).")


def _from_gunicorn(error: ParseException) -> Refusal:
    """For a body that gunicorn's own worker has read."""
    if isinstance(error, LimitRequestHeaders):
        return large_headers(BodyRefused)
    if isinstance(error, InvalidChunkSize) and error.data.startswith(_LONG_CHUNK_LINE):
        return long_chunk_extensions()
    return not_http(type(error).__name__, BodyRefused)


def close_connection(environ: WSGIEnvironment) -> None:
    """Have the server close the connection after this reply, if it is a server that can."""
    if close := environ.get(CLOSE_CONNECTION):
        close()


class _TooSlow(BaseException):
    """Not an `Exception`, which the server's own reading might catch."""


@contextmanager
def _senders_time(seconds: float) -> Iterator[None]:
    """A timeout that counts in short steps, so that a stall of this process costs only one."""
    reader, step, steps = gevent.getcurrent(), seconds / _TIMEOUT_STEPS, count(1)
    # It repeats by itself. Started again, a timer would run for only what was left of its time.
    timer = gevent.get_hub().loop.timer(step, step)

    def after_a_step() -> None:
        if next(steps) == _TIMEOUT_STEPS:
            reader.throw(_TooSlow)

    with closing(timer):
        timer.start(after_a_step, update=True)
        yield


def read_body(environ: WSGIEnvironment, max_bytes: int, timeout_ms: int) -> bytes:
    """The whole body. Raises `BodyRefused`, having marked the connection to be closed."""
    refusal: Refusal
    has_arrived = getattr(environ["wsgi.input"], "has_arrived", None)  # Foliot's worker can tell.
    try:
        with nullcontext() if has_arrived and has_arrived() else _senders_time(timeout_ms / 1000):
            return _read_whole(environ, max_bytes)
    except BodyRefused as error:
        refusal = error
    except _TooSlow:
        reason = f"The body took over {timeout_ms} ms to arrive (--body-timeout-ms)."
        refusal = BodyRefused(408, "request_timeout", reason, body_timeout_ms=timeout_ms)
    except TimeoutError:
        refusal = late_request(timeout_ms, BodyRefused)
    except OSError:
        refusal = cut_short(BodyRefused)
    except ParseException as error:
        refusal = _from_gunicorn(error)
    close_connection(environ)
    raise refusal


def _read_whole(environ: WSGIEnvironment, max_bytes: int) -> bytes:
    declared = _declared_length(environ)
    if declared is not None and declared > max_bytes:
        raise _too_large(max_bytes)
    wanted = max_bytes + 1 if declared is None else declared
    pieces = []
    while wanted and (piece := environ["wsgi.input"].read(wanted)):
        pieces.append(piece)
        wanted -= len(piece)
    if declared is None and not wanted:
        raise _too_large(max_bytes)
    if declared is not None and wanted:
        raise ConnectionAbortedError
    return b"".join(pieces)


def _declared_length(environ: WSGIEnvironment) -> int | None:
    """None for a chunked body."""
    if "HTTP_TRANSFER_ENCODING" in environ:
        return None
    try:
        length = int(environ.get("CONTENT_LENGTH") or 0)
    except ValueError:
        length = -1
    if length < 0:
        raise BodyRefused(400, "bad_request", "Content-Length is not a number of bytes.")
    return length


def _too_large(max_bytes: int) -> BodyRefused:
    reason = f"The body is larger than {max_bytes} bytes (--max-body-bytes)."
    return BodyRefused(413, "payload_too_large", reason, max_body_bytes=max_bytes)


def send_reply(
    start_response: StartResponse, reply: Reply, headers: Iterable[tuple[str, str]] = ()
) -> list[bytes]:
    length = [] if reply.status == 204 else [("Content-Length", str(len(reply.body)))]
    start_response(
        STATUS_LINES.get(reply.status) or f"{reply.status} Unknown",
        [("Content-Type", reply.content_type), *length, *reply.headers.items(), *headers],
    )
    return [reply.body]
