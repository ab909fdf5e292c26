"""One request and its answer, driven by the event loop's callbacks.

Only opening a connection takes a greenlet. One for each push, with its timeouts, would cost more
than all that is done here. A callback moves a bounded number of bytes, so none can hold the loop.
"""

import ssl
from collections.abc import Callable
from typing import Any

import gevent

from foliot.egress.pool import READABLE, WRITABLE, Connection, Pool
from foliot.egress.urls import Endpoint
from foliot.egress.wire import AnswerReader

_READ_BYTES = 16 * 1024
"""The size of a TLS record, so that a read leaves nothing where the loop cannot see it."""
_SMALL_BODY_BYTES = 32 * 1024
_SENT_BYTES_PER_TURN = 512 * 1024
_STALL_AFTER_ANSWER_SECONDS = 1.0
_WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)
_HUNG_UP = (BrokenPipeError, ConnectionResetError, ssl.SSLEOFError, ssl.SSLZeroReturnError)


class Exchange:
    def __init__(
        self,
        pool: Pool,
        endpoint: Endpoint,
        head: bytes,
        body: bytes,
        timeout: float,
        max_bytes: int,
        done: Callable[[AnswerReader | Exception], None],
    ) -> None:
        """`done` is called once, unless the exchange is cancelled. It must not wait."""
        self._pool = pool
        self._endpoint = endpoint
        self._message = [head + body] if len(body) <= _SMALL_BODY_BYTES else [head, body]
        self._timeout = timeout
        self._max_bytes = max_bytes
        self._done = done
        self._connection: Connection | None = None
        self._dialing: gevent.Greenlet[[], None] | None = None
        self._stall: Any = None
        self._is_over = False
        self._deadline = pool.loop.timer(timeout)

    def start(self) -> None:
        self._deadline.start(self._on_deadline, update=True)
        if kept := self._pool.reuse(self._endpoint):
            self._begin(kept, was_kept=True)
        else:
            self._dialing = gevent.spawn(self._dial)

    def cancel(self) -> None:
        self._is_over = True
        self._deadline.stop()
        self._deadline.close()
        if self._dialing is not None:
            self._dialing.kill(block=False)
        self._let_go(is_clean=False)

    def _dial(self) -> None:
        try:
            connection = self._pool.connect(self._endpoint, self._timeout)
        except Exception as error:
            self._dialing = None
            self._finish(error)
        else:
            self._dialing = None
            if self._is_over:  # The kill of this greenlet is on its way.
                connection.close()
            else:
                self._begin(connection, was_kept=False)

    def _begin(self, connection: Connection, *, was_kept: bool) -> None:
        self._connection, self._was_kept = connection, was_kept
        self._answer = AnswerReader(self._max_bytes)
        self._unsent = [memoryview(part) for part in self._message]
        self._was_sent = True
        self._on_ready(WRITABLE)

    def _on_ready(self, events: int) -> None:
        connection, answer = self._connection, self._answer
        assert connection is not None
        try:
            if events & WRITABLE:
                self._send(connection)
            is_open = not events & READABLE or self._receive(connection)
            # A handler that accepts a task first and reads it afterwards must get all of it.
            has_more_to_send = self._unsent and answer.status < 300
            if is_open and (not answer.is_over or has_more_to_send):
                self._await_more(connection)
                return
            answer.check_complete()
        except Exception as error:
            self._on_error(error)
        else:
            self._on_answer()

    def _send(self, connection: Connection) -> None:
        unsent, room = self._unsent, _SENT_BYTES_PER_TURN
        try:
            while unsent and room > 0:
                count = connection.sock.send(unsent[0][:_SENT_BYTES_PER_TURN])
                if not count:
                    return
                room -= count
                unsent[0] = unsent[0][count:]
                if not unsent[0]:
                    del unsent[0]
        except _WOULD_BLOCK:
            pass
        except _HUNG_UP:  # A handler may answer, and hang up, without reading a task.
            self._unsent, self._was_sent = [], False

    def _receive(self, connection: Connection) -> bool:
        """False once the connection has ended."""
        try:
            data = connection.sock.recv(_READ_BYTES)
        except _WOULD_BLOCK:
            return True
        except (ConnectionError, ssl.SSLError):
            if self._answer.status < 300:
                raise
            return False
        if data:
            self._answer.feed(data)
        return bool(data)

    def _await_more(self, connection: Connection) -> None:
        if not self._answer.is_over:
            connection.watch(READABLE | WRITABLE if self._unsent else READABLE, self._on_ready)
            return
        connection.watch(WRITABLE, self._on_ready)
        if self._stall:  # Started again, it would run for only what was left of its time.
            self._stall.close()
        self._stall = self._pool.loop.timer(_STALL_AFTER_ANSWER_SECONDS)
        self._stall.start(self._on_answer)

    def _on_answer(self) -> None:
        is_whole = self._was_sent and not self._unsent
        self._let_go(is_clean=is_whole and self._answer.leaves_connection_clean)
        self._finish(self._answer)

    def _on_error(self, error: Exception) -> None:
        self._let_go(is_clean=False)
        # A handler may close a kept connection just as a push sets out on it, as uvicorn does
        # after a 500. That is no fault of this task, which is safe to send twice.
        is_stale = isinstance(error, OSError) and not isinstance(error, TimeoutError)
        if is_stale and self._was_kept and not self._answer.has_heard:
            self._dialing = gevent.spawn(self._dial)
        else:
            self._finish(error)

    def _on_deadline(self) -> None:
        self._finish(TimeoutError())

    def _finish(self, outcome: AnswerReader | Exception) -> None:
        if not self._is_over:
            self.cancel()
            self._done(outcome)

    def _let_go(self, *, is_clean: bool) -> None:
        connection, self._connection = self._connection, None
        if connection is None:
            return
        self._answer.close()
        if self._stall:
            self._stall.stop()
            self._stall.close()
        if is_clean:
            self._pool.keep(self._endpoint, connection)
        else:
            connection.close()
