"""Sending the pushes that this process has leased, and recording how each went."""

import logging
import secrets
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache

import gevent
from gevent.pool import Group
from standardwebhooks import Webhook

from foliot import counters
from foliot.clock import SECOND, system_clock
from foliot.dispatch.answers import MAX_ANSWER_BYTES, read_answer, read_push_error
from foliot.egress.client import HandlerClient, PushError
from foliot.engine import topics, work
from foliot.engine.attempts import Completed, Failed, Result
from foliot.engine.core import Engine
from foliot.engine.tasks import Push
from foliot.errors import Unavailable
from foliot.fair_slots import FairSlots
from foliot.store import processes
from foliot.store.database import Store
from foliot.store.records import WHOLE_STEP, Failure
from foliot.store.transaction import Transaction
from foliot.store.wakeups import POLL_SECONDS
from foliot.store.writer import Ahead, by_run

log = logging.getLogger(__name__)

OpenSecret = Callable[[str, str], str]
"""From an app's id and its sealed signing secret to the secret."""


class Sender:
    """The engine's `Outlet`."""

    def __init__(
        self,
        store: Store,
        engine: Engine,
        client: HandlerClient,
        open_secret: OpenSecret,
        slots: int,
    ) -> None:
        self.holder = secrets.token_hex(8)
        self.slots = FairSlots(slots)
        self.backlogged: set[str] = set()
        """Apps with due pushes that found no slot."""
        self.in_flight = Group()
        self._store = store
        self._engine = engine
        self._client = client
        self._signer = lru_cache(4096)(lambda app_id, sealed: Webhook(open_secret(app_id, sealed)))
        self._noted: dict[str, tuple[int, str | None]] = {}

    def reserve(self, tx: Transaction, app_id: str, token: str, *, new_run: bool) -> bool:
        # Runs under way may pass the backlog, since they end. New ones would starve it.
        if new_run and app_id in self.backlogged:
            return False
        if not self.slots.take(app_id, token):
            self.backlogged.add(app_id)
            return False
        tx.on_rollback(lambda: self.slots.release(token))
        return True

    def send(self, push: Push) -> None:
        self.in_flight.spawn(self._deliver, push)

    def close(self) -> None:
        self.in_flight.kill()
        self._client.close()

    def _deliver(self, push: Push) -> None:
        try:
            began = time.monotonic()
            result = self._post(push)
            _observe(push, result, time.monotonic() - began)
            ahead = Ahead(self._engine.reading_ahead, push.ref.run_id)
            while True:
                try:
                    self._store.write(
                        lambda tx: self._record(tx, push, result), by_run(push.run_uuid), ahead
                    )
                    break
                except Unavailable:
                    gevent.sleep(POLL_SECONDS)
        except Exception:
            log.exception("push broke off", extra=_about(push))
        finally:
            # If no result was recorded, the rescuer now finds a held task that has no slot.
            self.slots.release(push.token)
            if self.backlogged:
                self._store.wakeups.wake(topics.PUSHES)

    def _post(self, push: Push) -> Result:
        if push.handler.url is None:
            problem = "the app has no handlerBaseUrl"
            log.warning("push failed: %s", problem, extra=_about(push))
            return Failed(Failure("handler_unreachable", problem))
        body = push.body.encode()
        try:
            answer = self._client.post(
                push.handler.url,
                body,
                self._headers(push, body),
                timeout=push.timeout_seconds,
                max_bytes=MAX_ANSWER_BYTES,
            )
        except PushError as error:
            log.warning("push failed: %s", error.detail, extra=_about(push))
            return read_push_error(error)
        return read_answer(answer)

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
                self._signer(push.app_id, secret).sign(push.task_id, moment, body)
                for secret in sealed
            ),
        }

    def _record(self, tx: Transaction, push: Push, result: Result) -> None:
        # Freed first, so that the run's next step can be leased into it.
        self.slots.release(push.token)
        tx.on_rollback(lambda: self.slots.take(push.app_id, push.token, regardless=True))
        work.end_push(self._engine, tx, push.ref, push.token, result)
        self._note_outcome(tx, push.app_id, result.failure if isinstance(result, Failed) else None)

    def _note_outcome(self, tx: Transaction, app_id: str, failure: Failure | None) -> None:
        """At most once a second while nothing changes: every process writes this one row."""
        outcome = (tx.now // SECOND, failure.error_class if failure else None)
        # Waiting for the row could deadlock, and whoever has it is writing the same news.
        if self._noted.get(app_id) != outcome and tx.try_lock(f"last push {app_id}"):
            self._noted[app_id] = outcome
            tx.on_rollback(lambda: self._noted.pop(app_id, None))
            processes.note_push(tx, app_id, failure)


def _observe(push: Push, result: Result, seconds: float) -> None:
    if isinstance(result, Failed):
        name, status = result.failure.error_class, result.failure.status
        # The handler's own words stay out of the log: they are the tenant's, and may be secret.
        if status is not None:
            log.warning("push failed: %s, with status %d", name, status, extra=_about(push))
    else:
        name = "completed" if isinstance(result, Completed) else result
        if log.isEnabledFor(logging.DEBUG):
            log.debug("push %s after %.0f ms", name, seconds * SECOND, extra=_about(push))
    counters.PUSHES.add(name)
    counters.PUSH_SECONDS.observe(seconds)


def _about(push: Push) -> dict[str, object]:
    index = None if push.ref.item == WHOLE_STEP else push.ref.item
    return {"app": push.app_id, "run_id": push.run_uuid, "step": push.ref.name, "index": index}
