"""What an operation is handed: one open transaction, and ways to act after it."""

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence, Sized
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from msgspec import Struct
from peewee import Database, Model

from foliot.store.db.dialect import Dialect, Parameters, Row

T = TypeVar("T")
M = TypeVar("M", bound=Model)

TURN_MS = 20
"""An operation that works through many rows stops after this long, and goes on in another."""

LONG_TURN_MS = 150
"""For a worker's batch, which should be one commit unless its tasks are unusually large."""

_BYTES_PER_MS = 200_000
"""About how fast a commit writes."""

_MOST_HELD_BACK = 100
"""So that Postgres writes some while the next are prepared, and few are left for the commit."""


class Statement:
    """SQL on a hot path, compiled once. peewee's builder costs twenty times as much a call."""

    def __init__(self, sql: str) -> None:
        self.sql = " ".join(sql.split())
        self.writes = not self.sql.startswith(("SELECT", "WITH"))
        self.returns_rows = not self.writes or " RETURNING " in self.sql


class Mark(Struct, frozen=True):
    writes: int
    appended: int
    on_commit: int
    on_rollback: int


class Transaction:
    """An operation may be run again after a rollback, and not in its caller's greenlet.

    So it must not touch the network, and changes what is outside the database only through
    `on_commit`, or with an `on_rollback` that undoes the change.
    """

    def __init__(
        self, db: Database, dialect: Dialect, now: int, *, is_timed: bool, writes: bool = False
    ) -> None:
        """Under a test's clock it is not timed, so that a slow machine changes no result."""
        self.now = now
        self._stopwatch = time.monotonic if is_timed else float
        self.topics: set[str] = set()
        self.is_tracing_fault = False
        """Writes must be flushed task by task, so that an error names the task that caused it."""
        self.read_ahead: dict[int, dict[str, Any]] = {}
        """By id: a locked run's record and steps, from earlier. The first to ask takes them."""
        self._db = db
        self._dialect = dialect
        self._runner = dialect.runner(db, writes=writes)
        self._writes = 0
        self._savepoints = 0
        self._appended: list[tuple[Statement, Row]] = []
        self._held_back: defaultdict[Statement, list[Row]] = defaultdict(list)
        self._room = _MOST_HELD_BACK
        self._saved: set[int] = set()
        self._on_commit: list[Callable[[], object]] = []
        self._on_rollback: list[Callable[[], object]] = []
        self._memo: dict[Hashable, Any] = {}
        self.begin_turn()

    # The running operation's turn at the writer

    def begin_turn(self) -> None:
        self._turn_began = self._stopwatch()
        self._turn_bytes = 0

    def weigh(self, value: Sized) -> None:
        """Count a value that may be large towards the turn: writing it will slow the commit."""
        self._turn_bytes += len(value)

    @property
    def turn_ms(self) -> float:
        return (self._stopwatch() - self._turn_began) * 1000 + self._turn_bytes / _BYTES_PER_MS

    @property
    def is_turn_over(self) -> bool:
        return self.turn_ms >= TURN_MS

    # Compiled statements

    def run(self, statement: Statement, **parameters: Any) -> list[Row]:
        self._send_held_back()
        self._writes += statement.writes
        if statement.returns_rows:
            return self._runner.fetch(statement.sql, parameters)
        self._runner.send(statement.sql, parameters)
        return []

    def one(self, statement: Statement, **parameters: Any) -> Row | None:
        rows = self.run(statement, **parameters)
        return rows[0] if rows else None

    def insert(self, statement: Statement, row: Row) -> int | None:
        """Returns the id of the new row, and None if it wrote no row.

        `row` is as for `put`. It may pass the rows that were put, so it must not depend on them.
        """
        self._writes += 1
        return self._runner.insert(statement.sql, row)

    def read_each(self, statement: Statement, each: Sequence[Parameters]) -> list[list[Row]]:
        """With one wait for all of them."""
        self._send_held_back()
        return self._runner.fetch_each(statement.sql, each)

    def begin_saving(self, run_id: int) -> None:
        """Before a run's rows are put, so that they do not pass those of an earlier save."""
        if run_id in self._saved:
            self._send_held_back()
            self._saved.clear()
        self._saved.add(run_id)

    def put(self, statement: Statement, row: Row) -> None:
        """Write a row that later statements see.

        It is held back until one of those comes, since many rows through one statement cost far
        less than each in its turn. Until then, rows of different statements may pass each other.
        The values are in the order of the statement's parameters: naming them would cost as much
        as the write.
        """
        self._writes += 1
        self._held_back[statement].append(row)
        self._room -= 1
        if self._room <= 0:
            self._send_held_back()
            self._runner.set_going()

    def append(self, statement: Statement, row: Row) -> None:
        """A write that nothing reads back before `flush`. It takes its locks as late as it can."""
        self._appended.append((statement, row))

    def flush(self) -> None:
        self._send_appended()
        self._runner.drain()

    def _send_held_back(self) -> None:
        if self._held_back:
            for statement, rows in self._held_back.items():
                self._runner.send_rows(statement.sql, rows)
            # Only now: if a caller swallows an error above, the commit must meet it again.
            self._forget_held_back()

    def _forget_held_back(self) -> None:
        self._held_back.clear()
        self._room = _MOST_HELD_BACK

    def _send_appended(self) -> None:
        self._send_held_back()
        by_statement: defaultdict[Statement, list[Row]] = defaultdict(list)
        for statement, row in self._appended:
            by_statement[statement].append(row)
        self._writes += len(self._appended)
        for statement, rows in by_statement.items():
            self._runner.send_rows(statement.sql, rows)
        self._appended = []  # Likewise only now.

    def commit(self) -> None:
        self._send_appended()
        self._runner.commit()

    def roll_back(self) -> None:
        self.drop_effects_since(Mark(0, 0, 0, 0))
        self._runner.discard()
        self._db.execute_sql("ROLLBACK")

    # peewee queries

    def select(self, query: Any) -> list[Any]:
        self._send_held_back()
        self._runner.drain()
        rows = query.execute(self._db)
        with closing(rows.cursor):  # Half read, it would keep SQLite on this snapshot.
            return list(rows)

    def first(self, query: Any) -> Any:
        rows = self.select(query.limit(1))
        return rows[0] if rows else None

    def get(self, model: type[M], *conditions: Any, lock: bool = False) -> M | None:
        query = model.select().where(*conditions)
        row: M | None = self.first(self.locking(query) if lock else query)
        return row

    def change(self, query: Any) -> int:
        """Run an INSERT, UPDATE or DELETE, and return how many rows it touched."""
        self._writes += 1
        self._send_held_back()
        self._runner.drain()
        count: int = self._db.execute(query).rowcount
        return count

    def create(self, model: type[M], **values: Any) -> M:
        self._writes += 1
        row: M = self.select(model.insert(**values).returning(model).objects())[0]
        return row

    def locking(self, query: T, *, skip_locked: bool = False) -> T:
        if not self._db.for_update:
            return query
        locked: T = query.for_update(skip_locked=skip_locked)  # type: ignore[attr-defined]
        return locked

    def lock(self, name: str, *, shared: bool = False) -> None:
        """Those who ask for it as `shared` exclude only those who do not."""
        self._send_held_back()  # So that locks are taken in the order in which they are asked for.
        self._dialect.lock(self._db, name, wait=True, shared=shared)

    def try_lock(self, name: str) -> bool:
        return self._dialect.lock(self._db, name, wait=False)

    def is_passing(self, error: Exception) -> bool:
        """The error says nothing about the rows that were being worked on."""
        return self._dialect.is_outage(error) or self._dialect.is_deadlock(error)

    # Rows that many operations of one group need

    def remember(self, key: Hashable, load: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = load()
        value: T = self._memo[key]
        return value

    def forget(self, key: Hashable) -> None:
        self._memo.pop(key, None)

    # Effects

    def announce(self, topic: str) -> None:
        """After the commit, wake whoever watches `topic`."""
        self.topics.add(topic)

    def on_commit(self, callback: Callable[[], object]) -> None:
        self._on_commit.append(callback)

    def on_rollback(self, callback: Callable[[], object]) -> None:
        self._on_rollback.append(callback)

    def commit_callbacks(self) -> list[Callable[[], object]]:
        return self._on_commit

    def mark(self) -> Mark:
        return Mark(self._writes, len(self._appended), len(self._on_commit), len(self._on_rollback))

    def has_written_since(self, mark: Mark) -> bool:
        return self._writes > mark.writes

    def drop_effects_since(self, mark: Mark) -> None:
        del self._appended[mark.appended :]
        del self._on_commit[mark.on_commit :]
        while len(self._on_rollback) > mark.on_rollback:
            self._on_rollback.pop()()
        self._memo.clear()
        self.read_ahead.clear()

    @contextmanager
    def savepoint(self, *, keep: bool = True) -> Iterator[None]:
        """Undo the block if it raises. With `keep=False`, undo it anyway: a dry run."""
        self._send_appended()
        # A name for each depth: an inner RELEASE that is still held back may be discarded.
        name = f"part_{self._savepoints}"
        self._runner.send(f"SAVEPOINT {name}", {})
        self._runner.drain()
        self._savepoints += 1
        mark = self.mark()
        kept = False
        try:
            yield
            self.flush()
            kept = keep
        finally:
            self._savepoints -= 1
            if not kept:
                self.drop_effects_since(mark)
                self._forget_held_back()
                self._runner.discard()
                self._db.execute_sql(f"ROLLBACK TO SAVEPOINT {name}")
            self._runner.send(f"RELEASE SAVEPOINT {name}", {})
