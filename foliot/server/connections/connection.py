"""One connection's requests, in order, and the refusals that come before any application."""

import logging
import time
from contextlib import suppress
from socket import SHUT_RDWR
from typing import TYPE_CHECKING, Any

from gevent.socket import socket
from gunicorn.http.errors import NoMoreData, ParseException
from gunicorn.util import http_date

from foliot.common.logs import quoted
from foliot.plugin import Reply
from foliot.server.connections.channel import Inbox, Outbox
from foliot.server.connections.request import Request
from foliot.web import wire

if TYPE_CHECKING:
    from foliot.server.worker import FoliotWorker

_CRLF = b"\r\n"

log = logging.getLogger(__name__)


class Connection:
    def __init__(self, worker: "FoliotWorker", sock: socket, peer: Any, local: Any) -> None:
        self._worker = worker
        self._sock = sock
        self._peer = peer
        self._local = local
        self._inbox = Inbox(sock)
        self._timeout_ms = worker.settings.body_timeout_ms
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
            self._inbox.close()

    def is_idle(self) -> bool:
        return not self._begun and not self._inbox.arrived()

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
            except wire.Refusal as refusal:
                sender = self._peer[0] if self._peer else None
                refusal.log(sender, *((request.method, request.path) if request else ()))
                self._send_last(refusal.reply, request)
                return True
            if not self._answer(request):
                return self._pipelined or not (
                    request.asked_to_close and request.body.has_arrived()
                )
            self._first = False

    def _next_request(self) -> Request | None:
        """None when the connection is to end with nothing more said."""
        worker, inbox = self._worker, self._inbox
        self._begun = False
        if not worker.alive and not self._first:
            return None
        worker.waiting[self] = None
        try:
            began = self._await_first_byte()
            inbox.deadline = began + self._timeout_ms / 1000
            request = Request(worker.cfg, inbox, self._peer, worker.is_serving)
        except TimeoutError:
            if self._begun or self._first:
                raise wire.late_request(self._timeout_ms) from None
            return None
        except (ParseException, NoMoreData) as error:
            # An answer to a faulty message could be taken for the reply to the request before it.
            if self._begun and not self._pipelined and not self._dropped:
                raise wire.malformed_request(error) from None
            return None
        finally:
            worker.waiting.pop(self, None)
        inbox.deadline = began + wire.request_timeout_ms(self._timeout_ms) / 1000
        return None if self._dropped else request

    def _await_first_byte(self) -> float:
        """Returns the moment from which the request's time limits count."""
        since = time.monotonic()
        patience = self._timeout_ms / 1000 if self._first else self._worker.cfg.keepalive
        self._inbox.deadline = since + patience
        # Some clients follow a body with an empty line, which begins no request.
        while not (data := self._inbox.read().lstrip(_CRLF)):
            pass
        self._inbox.unread(data)
        self._begun = True
        return since if self._first else time.monotonic()

    def _check_head(self, request: Request) -> None:
        if request.version < (1, 1):
            return
        expected = request.tokens("EXPECT")
        if expected is not None and "100-continue" not in expected:
            raise wire.Refusal(417, "expectation_failed", "Only 100-continue can be expected.")
        if not any(name == "HOST" for name, _ in request.headers):
            raise wire.Refusal(400, "host_required", "HTTP/1.1 requires a Host header.")
        self._inbox.owes_continue = expected is not None

    def _answer(self, request: Request) -> bool:
        """Run the application. Returns whether another request may follow."""
        outbox = Outbox(self._sock, self._inbox)
        stays_open = False
        try:
            self._worker.handle_request(self._local, request, outbox, self._peer)
            stays_open = True
        except StopIteration:
            pass  # gunicorn's way to say that this reply was the last.
        except Exception as error:
            if outbox.started and isinstance(error, OSError):
                raise
            log.exception("Failed to handle %s %s", request.method, quoted(request.path))
            if not outbox.started:
                self._send_last(wire.INTERNAL_ERROR, request)
        outbox.flush()
        skipped = len(request.body.read()) if stays_open else 0
        self._pipelined = outbox.arrived_before_reply - skipped > len(_CRLF)
        return stays_open

    def _send_last(self, reply: Reply, request: Request | None) -> None:
        head = (
            f"HTTP/1.1 {wire.STATUS_LINES[reply.status]}\r\n"
            f"Date: {http_date()}\r\n"
            "Connection: close\r\n"
            f"Content-Type: {reply.content_type}\r\n"
            f"Content-Length: {len(reply.body)}\r\n\r\n"
        )
        body = b"" if request and request.method == "HEAD" else reply.body
        self._sock.sendall(head.encode() + body)
