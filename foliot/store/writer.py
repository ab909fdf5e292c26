"""The one writer of a process. Operations queue up, and share a commit and its fsync."""

import logging
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple, TypeVar, cast

import gevent
from gevent.event import AsyncResult

from foliot.errors import RequestError, Unavailable
from foliot.store.connection import Connection
from foliot.store.dialect import Dialect
from foliot.store.transaction import Transaction
from foliot.store.wakeups import Wakeups

T = TypeVar("T")

log = logging.getLogger(__name__)

MAX_GROUP = 128
DEADLOCK_RETRIES = 3

LockOrder = tuple[int, str]
"""Where an operation stands in its group. Processes that lock rows in one order cannot deadlock."""

ALONE: LockOrder = (-1, "")
"""In a transaction of its own, because its locks fit into no order."""
UNORDERED: LockOrder = (0, "")
SKIPS_LOCKED: LockOrder = (3, "")


def by_key(key: str) -> LockOrder:
    return (1, key)


def by_run(run_uuid: str) -> LockOrder:
    """Ids begin with the time, so a parent comes before its children."""
    return (2, run_uuid)


class Ahead(NamedTuple):
    """Neighbours in a group that have the same `reading` run inside one call of it."""

    reading: Callable[[Transaction, list[int]], AbstractContextManager[None]]
    run_id: int


@dataclass(slots=True)
class _Request:
    operation: Callable[[Transaction], Any]
    order: LockOrder
    ahead: Ahead | None
    answer: "AsyncResult[Any]" = field(default_factory=AsyncResult)
    result: Any = None
    refusal: RequestError | None = None


class Writer:
    def __init__(self, connection: Connection, dialect: Dialect, wakeups: Wakeups) -> None:
        self._connection = connection
        self._dialect = dialect
        self._wakeups = wakeups
        self._queue: deque[_Request] = deque()
        self._drainer: gevent.Greenlet[[], None] | None = None

    def submit(
        self, operation: Callable[[Transaction], T], order: LockOrder, ahead: Ahead | None
    ) -> T:
        request = _Request(operation, order, ahead)
        self._queue.append(request)
        if self._drainer is None or self._drainer.dead:
            # It starts a loop turn from now, when this turn's other callers have queued too.
            self._drainer = gevent.spawn(self._drain)
        return cast(T, request.answer.get())

    def close(self) -> None:
        if self._drainer is not None:
            self._drainer.join()
        self._connection.close()

    def _drain(self) -> None:
        try:
            while self._queue:
                group = [self._queue.popleft() for _ in range(min(len(self._queue), MAX_GROUP))]
                group.sort(key=lambda request: request.order)
                try:
                    self._commit(group)
                except Unavailable as outage:
                    # Those who queued behind the outage have waited through it already.
                    for request in (*group, *self._queue):
                        if not request.answer.ready():
                            request.answer.set_exception(Unavailable(outage.message))
                    self._queue.clear()
                gevent.sleep(0)
        finally:
            self._drainer = None

    def _commit(self, group: list[_Request], retries: int = DEADLOCK_RETRIES) -> None:
        if group[0].order is ALONE and len(group) > 1:
            self._commit(group[:1])
            self._commit(group[1:])
            return
        try:
            tx = self._connection.transact(lambda tx: _apply(tx, group))
        except Unavailable:
            raise
        except Exception as error:
            # Halving finds the culprit, and spares every other operation a savepoint.
            if len(group) > 1:
                self._commit(group[: len(group) // 2])
                self._commit(group[len(group) // 2 :])
            elif retries and self._dialect.is_deadlock(error):
                self._commit(group, retries - 1)
            else:
                group[0].answer.set_exception(error)
            return
        for request in group:
            if request.refusal is None:
                request.answer.set(request.result)
            else:
                request.answer.set_exception(request.refusal)
        for callback in tx.commit_callbacks():
            try:
                callback()
            except Exception:
                log.exception("an action after a commit failed")
        self._wakeups.announce(tx.topics)


def _apply(tx: Transaction, group: list[_Request]) -> Transaction:
    for reading, alike in groupby(group, lambda request: request.ahead and request.ahead.reading):
        requests = list(alike)
        run_ids = [request.ahead.run_id for request in requests if request.ahead]
        with reading(tx, run_ids) if reading else nullcontext():
            for request in requests:
                _apply_one(tx, request)
    return tx


def _apply_one(tx: Transaction, request: _Request) -> None:
    mark = tx.mark()
    try:
        request.result, request.refusal = request.operation(tx), None
    except RequestError as refusal:
        if tx.has_written_since(mark):
            raise
        tx.drop_effects_since(mark)
        request.refusal = refusal
