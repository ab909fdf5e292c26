"""One connection's requests, in order, and the refusals that come before any application."""

import logging
import time
from contextlib import suppress
from socket import SHUT_RDWR
from typing import TYPE_CHECKING, Any
from wsgiref.types import WSGIEnvironment

from gevent.socket import socket

from foliot.common.logs import quoted
from foliot.plugin import Reply
from foliot.server.connections import environment
from foliot.server.connections.channel import Channel
from foliot.server.connections.request import Request
from foliot.server.connections.response import Response, http_date
from foliot.server.connections.trust import trust_in
from foliot.web import wire

if TYPE_CHECKING:
    from foliot.server.worker import FoliotWorker

_CRLF = b"\r\n"

log = logging.getLogger(__name__)


class Connection:
    def __init__(
        self, worker: "FoliotWorker", sock: socket, peer: Any, listener: WSGIEnvironment
    ) -> None:
        self._worker = worker
        self._sock = sock
        self._peer = peer
        self._sender = peer[0] if isinstance(peer, tuple) else None
        self._trust = trust_in(self._sender, worker.cfg)
        self._environ = environment.of_connection(listener, sock, peer)
        self._channel = Channel(sock)
        self._timeout_ms = worker.settings.body_timeout_ms
        self._whole_seconds = wire.request_timeout_ms(self._timeout_ms) / 1000
        self._first = True
        self._begun = False
        self._dropped = False
        # The next request was on its way before the last reply was.
        self._pipelined = False

    def serve(self) -> None:
        try:
            with suppress(OSError):
                if self._serve_requests():
                    self._worker.linger.discard_input(self._sock)
        finally:
            self._channel.close()

    def is_idle(self) -> bool:
        return not self._begun and not self._channel.arrived()

    def drop(self) -> None:
        """End a connection that is waiting for a request's headers, from another greenlet."""
        self._dropped = True
        with suppress(OSError):
            self._sock.shutdown(SHUT_RDWR)

    def _serve_requests(self) -> bool:
        """Returns whether the sender may still be sending."""
        while True:
            request = None
            try:
                request = self._next_request()
                if request is None:
                    return self._pipelined
                self._check_head(request)
                stays_open = self._answer(request)
            except wire.Refusal as refusal:
                refusal.log(self._sender, *((request.method, request.path) if request else ()))
                self._send_last(refusal.reply, request)
                return True
            if not stays_open:
                is_finished = request.asked_to_close and request.body.has_arrived()
                return not is_finished or self._channel.arrived() - request.body.unread > len(_CRLF)
            self._first = False

    def _next_request(self) -> Request | None:
        """None when the connection is to end with nothing more said."""
        worker, channel = self._worker, self._channel
        self._begun = False
        if not worker.alive and not self._first:
            return None
        worker.waiting[self] = None
        try:
            began = self._await_first_byte()
            channel.deadline = began + self._timeout_ms / 1000
            request = Request(channel, self._peer, self._trust)
        except TimeoutError:
            if self._begun or self._first:
                raise wire.late_request(self._timeout_ms) from None
            return None
        except (wire.Refusal, ConnectionAbortedError) as error:
            # An answer to a faulty message could be taken for the reply to the request before it.
            if self._begun and not self._pipelined and not self._dropped:
                raise error if isinstance(error, wire.Refusal) else wire.cut_short() from None
            return None
        finally:
            worker.waiting.pop(self, None)
        channel.deadline = began + self._whole_seconds
        return None if self._dropped else request

    def _await_first_byte(self) -> float:
        """Returns the moment from which the request's time limits count."""
        since, buffer = time.monotonic(), self._channel.buffer
        patience = self._timeout_ms / 1000 if self._first else self._worker.gateway.keepalive
        self._channel.deadline = since + patience
        # Some clients follow a body with an empty line, which begins no request.
        while not buffer or buffer[0] in _CRLF:
            buffer[:] = buffer.lstrip(_CRLF)
            if not buffer:
                self._channel.receive()
        self._begun = True
        return since if self._first else time.monotonic()

    def _check_head(self, request: Request) -> None:
        if request.version < (1, 1):
            return
        expected = request.tokens("EXPECT")
        if expected is not None and "100-continue" not in expected:
            raise wire.Refusal(417, "expectation_failed", "Only 100-continue can be expected.")
        if not request.has_host:
            raise wire.Refusal(400, "host_required", "HTTP/1.1 requires a Host header.")
        self._channel.owes_continue = expected is not None

    def _answer(self, request: Request) -> bool:
        """Run the application. Returns whether another request may follow."""
        response = Response(request, self._channel, self._worker)
        try:
            self._worker.gateway.call(self._environ, request, response)
        except (Exception, SystemExit) as error:
            # The sender's doing: it has gone, or middleware has read a body that is malformed.
            if isinstance(error, OSError if response.headers_sent else wire.BodyRefused):
                raise
            log.exception("Failed to handle %s %s", request.method, quoted(request.path))
            if not response.headers_sent:
                self._send_last(wire.INTERNAL_ERROR, request)
            return False
        self._pipelined = response.was_overtaken
        if response.should_close():
            return False
        if request.body.unread:
            request.body.read()
        return True

    def _send_last(self, reply: Reply, request: Request | None) -> None:
        head = (
            f"HTTP/1.1 {wire.STATUS_LINES[reply.status]}\r\n"
            f"Date: {http_date(int(time.time()))}\r\n"
            "Connection: close\r\n"
            f"Content-Type: {reply.content_type}\r\n"
            f"Content-Length: {len(reply.body)}\r\n\r\n"
        )
        body = b"" if request and request.method == "HEAD" else reply.body
        self._channel.send(head.encode() + body)
