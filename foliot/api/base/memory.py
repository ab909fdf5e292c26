"""Keeping the bodies of requests and replies within the process's budgets."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from flask import Response, g, request

from foliot.api.base.context import raw_body, services
from foliot.common import jsonparts
from foliot.common.jsontext import Json
from foliot.common.link_tokens import masked_bytes
from foliot.engine.views import MAX_VALUE_BYTES
from foliot.fairness.parsing import SMALL_BYTES

FULL_PAGE_BYTES = 8 * 1024 * 1024
"""A page ends with the item that takes it past this."""

_LARGEST_VIEW_BYTES = FULL_PAGE_BYTES + MAX_VALUE_BYTES
_SMALL_REPLY_BYTES = 64 * 1024


def body_to_parse(extra_bytes: int) -> bytes:
    """Waits for room to read the request's body, and then for a turn to parse it."""
    shared = services()
    most = shared.settings.max_body_bytes + extra_bytes
    is_chunked = "HTTP_TRANSFER_ENCODING" in request.environ
    expected = most if is_chunked else request.content_length or 0
    if not SMALL_BYTES < expected <= most:  # One that is too large is refused unread.
        return raw_body(extra_bytes)
    ticket = shared.request_bodies.wait_for(expected)
    _held().callback(shared.request_bodies.release, ticket)
    body = raw_body(extra_bytes)
    shared.request_bodies.resize(ticket, len(body))
    _held().enter_context(shared.parsing.turn(len(body)))
    return body


def release_body(_: BaseException | None = None) -> None:
    """When a request ends, if not before."""
    if held := g.pop("held", None):
        held.close()


def _held() -> ExitStack:
    stack: ExitStack = g.setdefault("held", ExitStack())
    return stack


def large_reply(build: Callable[[], Json]) -> Response:
    """For a view that may be large. Waits for room, which is kept until the client has read it."""
    replies = services().replies
    ticket = replies.wait_for(_LARGEST_VIEW_BYTES)
    release = partial(replies.release, ticket)
    response = reply_until_read(lambda: masked_bytes(jsonparts.encode(build())), release)
    replies.resize(ticket, response.content_length or 0)
    return response


def reply_until_read(build: Callable[[], bytes], release: Callable[[], None]) -> Response:
    """`build` makes the JSON. `release` may be called twice."""
    try:
        body = build()
    except BaseException:
        release()
        raise
    if len(body) <= _SMALL_REPLY_BYTES:
        release()
        return Response(body, mimetype="application/json")

    def send() -> Iterator[bytes]:
        try:
            yield body
        finally:
            release()

    response = Response(send(), mimetype="application/json")
    response.content_length = len(body)
    response.call_on_close(release)  # It may never be started.
    return response
