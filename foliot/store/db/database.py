"""The store: every read and write of a process goes through one of these."""

import secrets
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

import gevent
from gevent.event import AsyncResult

from foliot.common.clock import Clock
from foliot.errors import StartupError, Unavailable
from foliot.fairness.budget import WaitingBudget
from foliot.fairness.owners import Owner, current_owner
from foliot.settings import Settings
from foliot.store.db.connection import Connection
from foliot.store.db.dialect import Dialect
from foliot.store.db.sqlite.dialect import Sqlite
from foliot.store.db.transaction import Transaction
from foliot.store.db.wakeups import Wakeups
from foliot.store.db.writer import UNORDERED, Ahead, Done, LockOrder, Writer
from foliot.store.flow import processes

T = TypeVar("T")

_READER_PATIENCE_SECONDS = 10


def dialect_for(settings: Settings) -> Dialect:
    url = settings.database_url
    if url is None:
        return Sqlite(settings.instance_dir / "foliot.db")
    if url.startswith("sqlite:///"):
        return Sqlite(Path(url.removeprefix("sqlite:///")))
    try:
        from foliot.store.db.postgres.dialect import Postgres
    except ImportError:
        raise StartupError(
            "FOLIOT_DATABASE_URL names Postgres, but its driver is not installed. "
            "Install Foliot with the postgres extra, or: pip install 'psycopg[binary]'"
        ) from None
    return Postgres(url)


def _trial_write(tx: Transaction) -> None:
    """It reaches the disk, and leaves nothing."""
    nobody = secrets.token_hex(8)
    processes.beat(tx, nobody)
    processes.remove(tx, nobody)


class Store:
    def __init__(self, dialect: Dialect, clock: Clock | None = None) -> None:
        """`clock` replaces the database's time."""
        self.clock = clock
        self.dialect = dialect
        self.wakeups = Wakeups()
        self._writing = Connection(dialect, clock, writes=True)
        self._writer = Writer(self._writing, dialect, self.wakeups)
        self._new_reader = partial(Connection, dialect, clock, writes=False)
        self._idle_readers: list[Connection] = []
        self._reading = WaitingBudget(dialect.reader_count)
        self._listener: gevent.Greenlet[[], None] | None = None

    def write(
        self,
        operation: Callable[[Transaction], T],
        order: LockOrder = UNORDERED,
        ahead: Ahead | None = None,
    ) -> T:
        """Return what `operation` returns, once it is on disk. If it raises, it changed nothing."""
        outcome: AsyncResult[T] = AsyncResult()

        def done(result: T, error: Exception | None) -> None:
            if error is None:
                outcome.set(result)
            else:
                outcome.set_exception(error)

        self._writer.submit(operation, order, ahead, current_owner.get(), done)
        return cast(T, outcome.get())

    def begin_write(
        self,
        operation: Callable[[Transaction], object],
        order: LockOrder,
        ahead: Ahead | None,
        owner: Owner,
        done: Done,
    ) -> None:
        """As `write`, for a callback of the event loop, which cannot wait."""
        self._writer.submit(operation, order, ahead, owner, done)

    def batch_size(self, when_alone: int) -> int:
        """How many things a duty should put into one write: fewer, beside a quiet app."""
        return self._writer.batch_size(when_alone)

    def read(self, query: Callable[[Transaction], T]) -> T:
        """Run `query` against one consistent snapshot."""
        return self._with_reader(lambda reader: reader.transact(query))

    def look_up(self, query: Callable[[Transaction], T]) -> T:
        """As `read`, for a few small rows by key, which cost less than a thread of SQLite's."""
        return self._with_reader(lambda reader: reader.transact(query, is_brief=True))

    def confirm_writable(self) -> None:
        """Raises `Unavailable` if a write has met an outage, and a trial write meets it still."""
        if self._writing.met_outage:
            self.write(_trial_write)
            self._writing.met_outage = False

    def erase_deleted(self) -> bool:
        """Leave no copy of deleted rows in the database's files. False if that has to wait."""
        return self._writing.erase_deleted()

    def share_wakeups(self) -> None:
        """Exchange hints with other processes, where the database can carry them."""
        if self.dialect.carries_hints:
            self.wakeups.share_through(self._broadcast)
            self._listener = gevent.spawn(self._listen)

    def close(self) -> None:
        self.wakeups.share_through(None)
        if self._listener is not None:
            self._listener.kill()
        self._writer.close()
        while self._idle_readers:
            self._idle_readers.pop().close()
        self.dialect.close()

    def _with_reader(self, use: Callable[[Connection], T]) -> T:
        try:
            ticket = self._reading.wait_for(1, _READER_PATIENCE_SECONDS)
        except TimeoutError:
            raise Unavailable("The database is too busy. Try again shortly.") from None
        idle = self._idle_readers
        try:
            reader = idle.pop() if idle else self._new_reader()
            try:
                result = use(reader)
            except Exception:
                # Not after a kill or a timeout, which leave SQLite's thread using the connection.
                idle.append(reader)
                raise
            idle.append(reader)
            return result
        finally:
            self._reading.release(ticket)

    def _broadcast(self, topics: Collection[str]) -> None:
        # In a transaction of its own: NOTIFY holds a database-wide lock through its commit.
        self._with_reader(
            lambda reader: reader.transact(lambda _: self.dialect.broadcast(reader.db, topics))
        )

    def _listen(self) -> None:
        for topic in self.dialect.hints():
            self.wakeups.wake(topic)
