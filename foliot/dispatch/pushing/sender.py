"""Sending the pushes that this process has leased, and recording how each went.

A push goes through the methods of `_Flight` from top to bottom. They are callbacks, which cannot
wait, so a stage that has to is given a greenlet.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import gevent
from gevent.event import Event

from foliot.dispatch.bad_rows import postpone_task
from foliot.dispatch.pushing.answers import MAX_ANSWER_BYTES, read_answer, read_push_error
from foliot.dispatch.pushing.observing import LastPushes, about, observe
from foliot.dispatch.pushing.signing import OpenSecret, Signer
from foliot.egress.client import Answer, HandlerClient, PushError, Unreachable
from foliot.egress.exchange import Exchange
from foliot.engine import topics
from foliot.engine.core import Engine
from foliot.engine.outlet import Push
from foliot.engine.rules.attempts import Failed, Result
from foliot.engine.tasks.pushes import end_push
from foliot.errors import Unavailable
from foliot.fairness.owners import current_owner
from foliot.fairness.parsing import SMALL_BYTES, Parsing
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.db.wakeups import POLL_SECONDS
from foliot.store.db.writer import Ahead, by_run

log = logging.getLogger(__name__)


class Sender:
    def __init__(
        self,
        store: Store,
        engine: Engine,
        client: HandlerClient,
        open_secret: OpenSecret,
        parsing: Parsing,
    ) -> None:
        self.store = store
        self.engine = engine
        self.client = client
        self.parsing = parsing
        self.signer = Signer(open_secret)
        self.last_pushes = LastPushes()
        self._in_flight: set[_Flight] = set()
        self._landed = Event()

    def send(self, push: Push) -> None:
        flight = _Flight(self, push)
        self._in_flight.add(flight)
        flight.begin()

    def forget(self, flight: "_Flight") -> None:
        self._in_flight.discard(flight)
        if not self._in_flight:
            self._landed.set()

    def wait_for_pushes(self, seconds: float | None = None) -> None:
        with suppress(TimeoutError), gevent.Timeout(seconds, TimeoutError):
            while self._in_flight:
                self._landed.clear()
                self._landed.wait()

    def close(self) -> None:
        """Give up what is in flight."""
        for flight in list(self._in_flight):
            flight.end()
        self.client.close()


class _Flight:
    def __init__(self, sender: Sender, push: Push) -> None:
        self._sender = sender
        self._push = push
        self._began = time.monotonic()
        self._exchange: Exchange | None = None
        self._greenlet: gevent.Greenlet[..., None] | None = None
        self._stored: Event | None = None
        self._is_over = False

    def begin(self) -> None:
        if body := self._push.task.body:
            self._guarded(self._post, body)
        else:
            self._in_greenlet(self._read_large_task)

    def _read_large_task(self) -> None:
        read = partial(self._sender.engine.task_body, task=self._push.task)
        try:
            body = self._sender.store.read(read)
        except Unavailable:
            self._in_greenlet(self._read_large_task, after_seconds=POLL_SECONDS)
            return
        if body is None:  # A repair has ended the attempt already.
            self._record("interrupted")
        else:
            self._post(body)

    def _post(self, body: bytes) -> None:
        push, sender = self._push, self._sender
        if push.handler.url is None:
            problem = "the app has no handlerBaseUrl"
            self._hear(Unreachable(problem, problem))
            return
        headers, hear = sender.signer.headers(push, body), partial(self._guarded, self._hear)
        try:
            self._exchange = exchange = sender.client.prepare(
                "POST",
                push.handler.url,
                body,
                headers,
                push.timeout_seconds,
                MAX_ANSWER_BYTES,
                hear,
            )
        except PushError as error:
            self._hear(error)
        else:
            exchange.start()

    def _hear(self, heard: Answer | Exception) -> None:
        self._exchange, self._seconds = None, time.monotonic() - self._began
        if isinstance(heard, PushError):
            log.warning("push failed: %s", heard.detail, extra=about(self._push))
            self._observe(read_push_error(heard))
        elif isinstance(heard, Exception):
            raise heard
        elif len(heard.body) <= SMALL_BYTES:
            self._observe(read_answer(heard))
        else:
            self._in_greenlet(self._read_large_answer, heard)

    def _read_large_answer(self, answer: Answer) -> None:
        with self._sender.parsing.turn(len(answer.body)):
            self._stored = Event()
            self._observe(read_answer(answer))
            self._stored.wait()  # It keeps its room until the answer has left memory.

    def _observe(self, result: Result) -> None:
        observe(self._push, result, self._seconds)
        self._record(result)

    def _record(self, result: Result) -> None:
        push, sender = self._push, self._sender

        def record(tx: Transaction) -> None:
            end_push(sender.engine, tx, push, result)
            if result not in ("interrupted", "unstored"):
                failure = result.failure if isinstance(result, Failed) else None
                sender.last_pushes.note(tx, push.owner.app, failure)

        ahead = Ahead(sender.engine.reading_ahead.for_answers, push.task.ref.run_id)
        done = partial(self._after_writing, result)
        sender.store.begin_write(record, by_run(push.run_uuid), ahead, push.owner, done)

    def _after_writing(self, result: Result, _: None, error: Exception | None) -> None:
        if error is None or self._is_over:
            self.end()
        elif isinstance(error, Unavailable):
            gevent.spawn_later(POLL_SECONDS, self._guarded, self._record, result)
        elif result != "unstored":
            self._break_off(error)
        else:
            self._in_greenlet(self._postpone)

    def _break_off(self, error: Exception) -> None:
        log.error("push broke off", exc_info=error, extra=about(self._push))
        self._record("unstored")  # Sent again at once, it would meet the same fault for ever.

    def _postpone(self) -> None:
        try:
            postpone_task(self._sender.store, self._push.task.ref)
        except Exception:
            log.exception("push could not be put off", extra=about(self._push))
        self.end()

    def end(self) -> None:
        """If nothing could be recorded, `Rescue` now finds a push in flight that has no slot."""
        sender, self._is_over = self._sender, True
        if self._exchange is not None:
            self._exchange.cancel()
        if self._stored is not None:
            self._stored.set()
        elif self._greenlet is not None:
            self._greenlet.kill(block=False)
        # Each refers back to this, and would keep a large body until the collector came.
        self._exchange = self._greenlet = None
        sender.engine.release(self._push)
        sender.forget(self)
        if sender.engine.outlet.backlogged:
            sender.store.wakeups.wake(topics.PUSHES)

    def _guarded(self, stage: Callable[..., None], *arguments: object) -> None:
        try:
            if not self._is_over:
                stage(*arguments)
        except Exception as error:
            self._break_off(error)

    def _in_greenlet(
        self, stage: Callable[..., None], *arguments: object, after_seconds: float = 0
    ) -> None:
        def run() -> None:
            current_owner.set(self._push.owner)
            self._guarded(stage, *arguments)

        self._greenlet = gevent.spawn_later(after_seconds, run)
