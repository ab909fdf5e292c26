"""The one writer of a process. Operations queue up, and share a commit and its fsync."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import groupby, islice
from operator import attrgetter
from typing import Any, final

import gevent
from msgspec import Struct

from foliot.errors import RequestError, Unavailable
from foliot.fairness.owners import Group, Owner
from foliot.fairness.quiet_apps import QuietApps
from foliot.fairness.rota import Rota
from foliot.store.db.connection import Connection
from foliot.store.db.dialect import Dialect
from foliot.store.db.transaction import Transaction
from foliot.store.db.wakeups import Wakeups

log = logging.getLogger(__name__)

MAX_GROUP = 128
DEADLOCK_RETRIES = 3

# How much of one group an app, and a workspace, may fill. The rest of theirs waits for the next.
APP_SHARE_MS = 40
WORKSPACE_SHARE_MS = 80

SHORT_BATCH = 8
"""Beside a quiet app, commits are kept short, since each of its steps waits for one or two."""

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


@final
class Ahead(Struct, frozen=True):
    """Says what an operation will read, such as a run, so that a group's can be read in one go.

    The writer calls `reading` once, with the subjects of all neighbouring operations that name it,
    and runs those operations inside it.
    """

    reading: Callable[[Transaction, list[Any]], AbstractContextManager[None]]
    subject: object


Done = Callable[[Any, Exception | None], None]
"""Is given what an operation returned, or else why it changed nothing. It must not wait."""


class _Request(Struct, eq=False):
    operation: Callable[[Transaction], Any]
    order: LockOrder
    ahead: Ahead | None
    owner: Owner
    done: Done
    is_answered: bool = False
    has_run: bool = False
    result: Any = None
    refusal: RequestError | None = None

    def answer(self, error: Exception | None) -> None:
        self.is_answered = True
        _call_safely(self.done, self.result, error)


def _call_safely(callback: Callable[..., object], *arguments: Any) -> None:
    try:
        callback(*arguments)
    except Exception:
        log.exception("an action after a write failed")


class _Shares:
    """How much of one group each app and workspace has used."""

    def __init__(self, in_turn: list[_Request]) -> None:
        # A group runs in lock order, in which the same operation could be too late every time.
        self._first = {request.owner.workspace: request for request in reversed(in_turn)}
        self._used_ms: defaultdict[Group, float] = defaultdict(float)

    def admit(self, request: _Request) -> bool:
        owner = request.owner
        return self._first[owner.workspace] is request or (
            self._used_ms[owner[:2]] < APP_SHARE_MS
            and self._used_ms[owner[:1]] < WORKSPACE_SHARE_MS
        )

    def charge(self, owner: Owner, milliseconds: float) -> None:
        self._used_ms[owner[:1]] += milliseconds
        self._used_ms[owner[:2]] += milliseconds


class Writer:
    def __init__(self, connection: Connection, dialect: Dialect, wakeups: Wakeups) -> None:
        self._connection = connection
        self._dialect = dialect
        self._wakeups = wakeups
        self._waiting: defaultdict[Owner, deque[_Request]] = defaultdict(deque)
        self._rota = Rota()
        self._fits: dict[Owner, int] = {}
        """For owners whose share has lately run out: about how many operations it holds."""
        self._quiet_apps = QuietApps()
        self._drainer: gevent.Greenlet[[], None] | None = None

    def submit(
        self,
        operation: Callable[[Transaction], Any],
        order: LockOrder,
        ahead: Ahead | None,
        owner: Owner,
        done: Done,
    ) -> None:
        self._waiting[owner].append(_Request(operation, order, ahead, owner, done))
        if owner.app:
            self._quiet_apps.note_write(owner.app)
        if self._drainer is None or self._drainer.dead:
            # It starts a loop turn from now, when this turn's other callers have queued too.
            self._drainer = gevent.spawn(self._drain)

    def batch_size(self, when_alone: int) -> int:
        """How many things one workflow, or one duty, should put into a commit."""
        return SHORT_BATCH if self._quiet_apps.is_one_beside_another else when_alone

    def close(self) -> None:
        if self._drainer is not None:
            self._drainer.join()
        self._connection.close()

    def _drain(self) -> None:
        try:
            while self._waiting:
                self._write_group()
                gevent.sleep(0)
        finally:
            self._drainer = None

    def _write_group(self) -> None:
        most = self.batch_size(MAX_GROUP)
        waiting = {
            owner: islice(self._oldest_first(owner), min(most, self._fits.get(owner, most)))
            for owner in self._waiting
        }
        group = list(islice(self._rota.in_turn(waiting), MAX_GROUP))
        try:
            self._commit(sorted(group, key=attrgetter("order")), _Shares(group))
        except Unavailable as outage:
            # Those who queued behind the outage have waited through it already.
            behind = [request for requests in self._waiting.values() for request in requests]
            self._waiting.clear()
            for request in group + behind:
                if not request.is_answered:
                    request.answer(Unavailable(outage.message))
        for owner in {request.owner: None for request in group if request.is_answered}:
            self._rota.note_served(owner)
        unanswered = [request for request in group if not request.is_answered]
        self._note_what_fitted(group, unanswered)
        for request in reversed(unanswered):
            self._waiting[request.owner].appendleft(request)

    def _note_what_fitted(self, group: list[_Request], unanswered: list[_Request]) -> None:
        """A group runs in lock order, so in one that is too large the same kind is always cut off.

        Deliveries would pass the answers to pushes, and the backlog would grow without end.
        """
        cut_off = Counter(request.owner for request in unanswered)
        grown = ((owner, count + 1 + count // 8) for owner, count in self._fits.items())
        self._fits = {owner: count for owner, count in grown if count < MAX_GROUP}
        for owner, count in cut_off.items():
            self._fits[owner] = max(1, sum(request.owner == owner for request in group) - count)

    def _oldest_first(self, owner: Owner) -> Iterator[_Request]:
        while requests := self._waiting.get(owner):
            if len(requests) == 1:
                del self._waiting[owner]
            yield requests.popleft()

    def _commit(
        self, group: list[_Request], shares: _Shares, retries: int = DEADLOCK_RETRIES
    ) -> None:
        """Leaves without an answer those for which the shares had no room."""
        if group[0].order is ALONE and len(group) > 1:
            self._commit(group[:1], shares)
            self._commit(group[1:], shares)
            return
        if not any(map(shares.admit, group)):
            return
        try:
            tx = self._connection.transact(lambda tx: _apply(tx, group, shares))
        except Unavailable:
            raise
        except Exception as error:
            # Halving finds the culprit, and spares every other operation a savepoint.
            if len(group) > 1:
                self._commit(group[: len(group) // 2], shares)
                self._commit(group[len(group) // 2 :], shares)
            elif retries and self._dialect.is_deadlock(error):
                self._commit(group, shares, retries - 1)
            else:
                group[0].answer(error)
            return
        for request in group:
            if request.has_run:
                request.answer(request.refusal)
        for callback in tx.commit_callbacks():
            _call_safely(callback)
        self._wakeups.announce(tx.topics)


def _apply(tx: Transaction, group: list[_Request], shares: _Shares) -> Transaction:
    for reading, alike in groupby(group, lambda request: request.ahead and request.ahead.reading):
        requests = list(alike)
        subjects = [request.ahead.subject for request in requests if request.ahead]
        with reading(tx, subjects) if reading else nullcontext():
            for request in requests:
                request.has_run = shares.admit(request)
                if request.has_run:
                    tx.begin_turn()
                    try:
                        _apply_one(tx, request)
                    finally:
                        shares.charge(request.owner, tx.turn_ms)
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
