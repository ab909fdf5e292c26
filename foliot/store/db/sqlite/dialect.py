"""SQLite: one file, in WAL mode, with every commit synced."""

import fcntl
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from operator import itemgetter
from pathlib import Path
from time import monotonic
from typing import Any, TextIO, TypeVar

import gevent
from gevent.lock import Semaphore
from gevent.threadpool import ThreadPool
from peewee import Database, SqliteDatabase

from foliot.common.clock import system_clock
from foliot.errors import StartupError
from foliot.store.db.dialect import PARAMETER, Dialect, Parameters, Row, Runner, driver_error
from foliot.store.maintenance.in_use import wait_for_lock

T = TypeVar("T")

LOCK_PATIENCE_SECONDS = 3.0
_TURN_POLL_SECONDS = 0.001
_SECONDS_WITHOUT_A_BREAK = 0.02
_ROWS_WITHOUT_A_BREAK = 1000
_ONE_TURN_OF_THE_LOOP = 1e-6
"""Unlike zero, this lets the loop look at its sockets."""
_OLDEST_VERSION = (3, 35)  # RETURNING
_CHECKPOINT_PATIENCE_MS = 100
_PRAGMAS = {
    "synchronous": "full",
    "fullfsync": 1,  # On macOS a plain fsync leaves the data in the drive's cache.
    "foreign_keys": 1,
    "journal_size_limit": 64 * 2**20,
}
_WRITER_PRAGMAS = {
    "secure_delete": 1,  # What is purged must not linger in free pages.
    # SQLite's own waiting would hold up every greenlet; `begin` polls.
    "busy_timeout": 0,
    # Most commits touch the same pages, which a later checkpoint copies only once.
    "wal_autocheckpoint": 4000,
    "cache_size": -8 * 1024,  # KiB
    # Each CHECK of a status builds a table of its values, anew for every row that is written.
    # They guard against other programs, and Postgres holds the same statements to them.
    "ignore_check_constraints": 1,
    # Each RETURNING and IN list opens a temporary table, which is slow if it might become a file.
    "temp_store": "memory",
}
_OUTAGES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_READONLY,
}

# These change no value. Without them the driver looks for an adapter at each NULL that it binds,
# which costs as much as the rest of an insert.
sqlite3.register_adapter(type(None), dict[None, None]().get)
sqlite3.register_adapter(bool, int)


class _NoTurn(Exception):
    pass


def _primary_code(error: BaseException) -> int:
    code: int = getattr(driver_error(error), "sqlite_errorcode", 0)
    return code & 0xFF


@cache
def _compile(sql: str) -> tuple[str, Callable[[Parameters], Sequence[Any]]]:
    """The driver binds by position at a fraction of the cost of binding by name."""
    # A write transaction already excludes every other writer.
    sql = re.sub(r" FOR (NO KEY UPDATE|UPDATE|SHARE)\b.*", "", sql)
    names = PARAMETER.findall(sql)
    in_order = itemgetter(*names) if len(names) > 1 else lambda given: [given[n] for n in names]
    return PARAMETER.sub("?", sql), in_order


class _Immediate(Runner):
    def __init__(self, db: Database) -> None:
        self._cursor: sqlite3.Cursor = db.cursor()

    def discard(self) -> None:
        # A query that failed while its rows were being read keeps its snapshot, past a rollback.
        failed, self._cursor = self._cursor, self._cursor.connection.cursor()
        failed.close()

    def fetch(self, sql: str, parameters: Parameters) -> list[Row]:
        sql, in_order = _compile(sql)
        return self._cursor.execute(sql, in_order(parameters)).fetchall()

    def send(self, sql: str, parameters: Parameters) -> None:
        sql, in_order = _compile(sql)
        self._cursor.execute(sql, in_order(parameters))

    def insert(self, sql: str, row: Row) -> int | None:
        # RETURNING would make SQLite build a table for the one value.
        cursor = self._cursor.execute(_compile(sql)[0].rpartition(" RETURNING ")[0], row)
        return cursor.lastrowid if cursor.rowcount else None

    def fetch_each(self, sql: str, each: Sequence[Parameters]) -> list[list[Row]]:
        return [self.fetch(sql, parameters) for parameters in each]

    def send_rows(self, sql: str, rows: Sequence[Row]) -> None:
        self._cursor.executemany(_compile(sql)[0], rows)


class _OnTheLoop(_Immediate):
    """For writes, which run among the greenlets. Only their wait for the disk is in a thread.

    A whole transaction in a thread would fight for the interpreter at each statement.
    """

    def __init__(self, db: Database, thread: ThreadPool) -> None:
        super().__init__(db)
        self._thread = thread
        self._give_way_at = monotonic() + _SECONDS_WITHOUT_A_BREAK

    def fetch(self, sql: str, parameters: Parameters) -> list[Row]:
        self.drain()
        sql, in_order = _compile(sql)
        return self._cursor.execute(sql, in_order(parameters)).fetchall()

    send = fetch  # type: ignore[assignment]

    def send_rows(self, sql: str, rows: Sequence[Row]) -> None:
        for start in range(0, len(rows), _ROWS_WITHOUT_A_BREAK):
            self.drain()
            super().send_rows(sql, rows[start : start + _ROWS_WITHOUT_A_BREAK])

    def drain(self) -> None:
        if monotonic() > self._give_way_at:
            gevent.sleep(_ONE_TURN_OF_THE_LOOP)
            self._give_way_at = monotonic() + _SECONDS_WITHOUT_A_BREAK

    def commit(self) -> None:
        _in_thread(self._thread, lambda: self._cursor.execute("COMMIT"))


def _in_thread(threads: ThreadPool, work: Callable[[], T]) -> T:
    def outcome() -> T | Exception:
        # gevent prints whatever a thread raises, so exceptions travel back as values.
        try:
            return work()
        except Exception as error:
            return error

    result: T | Exception = threads.apply(outcome)
    if isinstance(result, Exception):
        raise result
    return result


class Sqlite(Dialect):
    reader_count = 3
    single_machine = True

    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_VERSION:
            raise StartupError(
                f"this Python has SQLite {sqlite3.sqlite_version}; Foliot needs 3.35 or later"
            )
        self.path = path
        self.description = str(path)
        self._lock_file: TextIO | None = None
        # Syncs and long reads would freeze every greenlet, so they happen in real threads.
        self._writer_thread = ThreadPool(1)
        self._writing = Semaphore()
        self._reader_threads = ThreadPool(self.reader_count)

    def connection(self, *, writes: bool) -> Database:
        return SqliteDatabase(
            str(self.path),
            thread_safe=False,
            check_same_thread=False,
            returning_clause=True,
            cached_statements=256,
            timeout=LOCK_PATIENCE_SECONDS,
            pragmas=_PRAGMAS | (_WRITER_PRAGMAS if writes else {}),
        )

    def runner(self, db: Database, *, writes: bool = False) -> Runner:
        return _OnTheLoop(db, self._writer_thread) if writes else _Immediate(db)

    def begin(self, db: Database, *, writes: bool) -> int:
        give_up_at = monotonic() + LOCK_PATIENCE_SECONDS
        while True:
            try:
                db.execute_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                return system_clock()
            except Exception as error:
                if _primary_code(error) != sqlite3.SQLITE_BUSY or monotonic() > give_up_at:
                    raise
            gevent.sleep(_TURN_POLL_SECONDS)

    def perform(self, transaction: Callable[[], T], *, writes: bool) -> T:
        if not writes:
            return _in_thread(self._reader_threads, transaction)
        with self._writing, self._turn_to_write():
            return transaction()

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        """Unlike SQLite's own lock, this one also covers the checkpoint that follows a commit.

        Before 3.51.3, a checkpoint that meets another process's commit can corrupt the file.
        """
        self._lock_file = self._lock_file or self._open_lock_file()
        give_up_at = monotonic() + LOCK_PATIENCE_SECONDS
        while True:
            try:
                fcntl.flock(self._lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if monotonic() > give_up_at:
                    raise _NoTurn("another Foliot process keeps the database locked") from None
                gevent.sleep(_TURN_POLL_SECONDS)
        try:
            yield
        finally:
            fcntl.flock(self._lock_file, fcntl.LOCK_UN)

    def _open_lock_file(self) -> TextIO:
        return open(f"{self.path}.lock", "a")

    def lock(self, db: Database, name: str, *, wait: bool, shared: bool = False) -> bool:
        return True  # A write transaction already excludes every other writer.

    @contextmanager
    def migration_lock(self, db: Database) -> Iterator[None]:
        with self._open_lock_file() as lock_file:
            wait_for_lock(lock_file)
            if not self.path.exists():
                self.path.touch(mode=0o600)
            # The mode is kept in the file, and two processes must not switch it at once.
            db.execute_sql("PRAGMA journal_mode = wal")
            yield

    def erase_deleted(self, db: Database) -> bool:
        """The WAL keeps earlier states of pages until they happen to be written over."""
        db.execute_sql(f"PRAGMA busy_timeout = {_CHECKPOINT_PATIENCE_MS}")
        try:
            [(readers_in_the_way, _, _)] = _in_thread(
                self._writer_thread, lambda: list(db.execute_sql("PRAGMA wal_checkpoint(TRUNCATE)"))
            )
        finally:
            db.execute_sql(f"PRAGMA busy_timeout = {_WRITER_PRAGMAS['busy_timeout']}")
        return not readers_in_the_way

    def is_outage(self, error: BaseException) -> bool:
        return isinstance(error, _NoTurn) or _primary_code(error) in _OUTAGES

    def close(self) -> None:
        self._writer_thread.kill()
        self._reader_threads.kill()
        if self._lock_file:
            self._lock_file.close()
            self._lock_file = None
