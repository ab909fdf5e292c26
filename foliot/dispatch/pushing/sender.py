"""Sending the pushes that this process has leased, and recording how each went."""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import TypeVar

import gevent
from gevent.pool import Group
from standardwebhooks import Webhook

from foliot.common import counters, traces
from foliot.common.clock import SECOND, system_clock
from foliot.dispatch.bad_rows import postpone_task
from foliot.dispatch.pushing.answers import MAX_ANSWER_BYTES, read_answer, read_push_error
from foliot.egress.client import Answer, HandlerClient, PushError
from foliot.engine import topics
from foliot.engine.core import Engine
from foliot.engine.outlet import Push
from foliot.engine.run.attempts import Completed, Failed, HandedBack, Result
from foliot.engine.tasks.pushes import end_push
from foliot.errors import Unavailable
from foliot.fairness.owners import current_owner
from foliot.fairness.parsing import Parsing
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.db.wakeups import POLL_SECONDS
from foliot.store.db.writer import Ahead, by_run
from foliot.store.flow import processes
from foliot.store.runs.records import WHOLE_STEP, Failure

T = TypeVar("T")

log = logging.getLogger(__name__)

OpenSecret = Callable[[str, str], str]
"""From an app's id and its sealed signing secret to the secret."""

_OUTCOMES = {Completed: "completed", HandedBack: "handed_back"}


class Sender:
    def __init__(
        self,
        store: Store,
        engine: Engine,
        client: HandlerClient,
        open_secret: OpenSecret,
        parsing: Parsing,
    ) -> None:
        self.in_flight = Group()
        self._store = store
        self._engine = engine
        self._parsing = parsing
        self._client = client
        self._signer = lru_cache(4096)(lambda app_id, sealed: Webhook(open_secret(app_id, sealed)))
        self._noted: dict[str, tuple[int, str | None]] = {}

    def send(self, push: Push) -> None:
        self.in_flight.spawn(self._deliver, push)

    def close(self) -> None:
        self.in_flight.kill()
        self._client.close()

    def _deliver(self, push: Push) -> None:
        """Post the task, read the answer, record it, and free the slot."""
        current_owner.set(push.owner)
        try:
            began = time.monotonic()
            heard = self._post(push)
            seconds = time.monotonic() - began
            with self._parsing.turn(len(heard.body) if isinstance(heard, Answer) else 0):
                heard = read_answer(heard) if isinstance(heard, Answer) else heard
                if heard != "interrupted":
                    _observe(push, heard, seconds)
                self._record(push, heard)
        except Exception:
            log.exception("push broke off", extra=_about(push))
            self._put_off(push)
        finally:
            # If nothing could be recorded, `Rescue` now finds a push in flight that has no slot.
            self._engine.release(push)
            if self._engine.outlet.backlogged:
                self._store.wakeups.wake(topics.PUSHES)

    def _post(self, push: Push) -> Answer | Result:
        if push.handler.url is None:
            problem = "the app has no handlerBaseUrl"
            log.warning("push failed: %s", problem, extra=_about(push))
            return Failed(Failure("handler_unreachable", problem))
        body = push.task.body or _through_outages(
            partial(self._store.read, partial(self._engine.task_body, task=push.task))
        )
        if body is None:
            return "interrupted"
        try:
            return self._client.post(
                push.handler.url,
                body,
                self._headers(push, body),
                timeout=push.timeout_seconds,
                max_bytes=MAX_ANSWER_BYTES,
            )
        except PushError as error:
            log.warning("push failed: %s", error.detail, extra=_about(push))
            return read_push_error(error)

    def _headers(self, push: Push, body: bytes) -> dict[str, str]:
        handler, now = push.handler, system_clock()
        sealed = [handler.secret]
        if handler.previous_secret and now < (handler.rollover_ends_at or 0):
            sealed.append(handler.previous_secret)
        moment = datetime.fromtimestamp(now // SECOND, UTC)
        return {
            "content-type": "application/json",
            "webhook-id": push.task_id,
            "webhook-timestamp": str(now // SECOND),
            "webhook-signature": " ".join(
                self._signer(push.owner.app, secret).sign(push.task_id, moment, body)
                for secret in sealed
            ),
        } | ({traces.HEADER: push.task.traceparent} if push.task.traceparent else {})

    def _record(self, push: Push, result: Result) -> None:
        def record(tx: Transaction) -> None:
            end_push(self._engine, tx, push, result)
            if result not in ("interrupted", "unstored"):
                failure = result.failure if isinstance(result, Failed) else None
                self._note_outcome(tx, push.owner.app, failure)

        ahead = Ahead(self._engine.reading_ahead.for_answers, push.task.ref.run_id)
        _through_outages(partial(self._store.write, record, by_run(push.run_uuid), ahead))

    def _put_off(self, push: Push) -> None:
        """If it were sent again at once, it would most likely meet the same fault for ever."""
        try:
            self._record(push, "unstored")
        except Exception:
            postpone_task(self._store, push.task.ref)

    def _note_outcome(self, tx: Transaction, app_id: str, failure: Failure | None) -> None:
        """For the app's health. Processes share the row, so a repeat is written once a second."""
        outcome = (tx.now // SECOND, failure.error_class if failure else None)
        # Waiting for the row could deadlock, and whoever has it is writing the same news.
        if self._noted.get(app_id) != outcome and tx.try_lock(f"last push {app_id}"):
            self._noted[app_id] = outcome
            tx.on_rollback(lambda: self._noted.pop(app_id, None))
            processes.note_push(tx, app_id, failure)


def _through_outages(use_database: Callable[[], T]) -> T:
    while True:
        try:
            return use_database()
        except Unavailable:
            gevent.sleep(POLL_SECONDS)


def _observe(push: Push, result: Result, seconds: float) -> None:
    if isinstance(result, Failed):
        name, status = result.failure.error_class, result.failure.status
        # The handler's own words stay out of the log: they are the tenant's, and may be secret.
        if status is not None:
            log.warning("push failed: %s, with status %d", name, status, extra=_about(push))
    else:
        name = result if isinstance(result, str) else _OUTCOMES[type(result)]
        if log.isEnabledFor(logging.DEBUG):
            log.debug("push %s after %.0f ms", name, seconds * SECOND, extra=_about(push))
    counters.PUSHES.add(name)
    counters.PUSH_SECONDS.observe(seconds)


def _about(push: Push) -> dict[str, object]:
    ref = push.task.ref
    index = None if ref.item == WHOLE_STEP else ref.item
    return {"app": push.owner.app, "run_id": push.run_uuid, "step": ref.name, "index": index}
