"""SQLite in memory, migrated once for each process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from peewee import Database, SqliteDatabase

from foliot.settings import Settings
from foliot.store.db.database import dialect_for
from foliot.store.db.dialect import Dialect, Runner
from foliot.store.maintenance.migrate import migrate

T = TypeVar("T")


class _KeptOpen(SqliteDatabase):
    def close(self) -> bool:
        return False  # The data would go with the connection.


class InMemory(Dialect):
    """Every reader and the writer share one connection: nothing here runs side by side."""

    reader_count = 1
    single_machine = True
    description = "the test's database"

    def __init__(self, image: bytes | None = None) -> None:
        db: Database = _KeptOpen(
            ":memory:",
            thread_safe=False,
            check_same_thread=False,
            returning_clause=True,
            cached_statements=256,
            pragmas={"foreign_keys": 1},
        )
        if image:
            _driver(db).deserialize(image)
        self.db = db

    def connection(self, *, writes: bool) -> Database:
        return self.db

    def runner(self, db: Database, *, writes: bool = False) -> Runner:
        return _default_dialect().runner(db)

    def begin(self, db: Database, *, writes: bool) -> int:
        return _default_dialect().begin(db, writes=writes)

    def lock(self, db: Database, name: str, *, wait: bool, shared: bool = False) -> bool:
        return True

    def is_outage(self, error: BaseException) -> bool:
        return False

    def perform(self, transaction: Callable[[], T], *, writes: bool) -> T:
        return transaction()

    @contextmanager
    def migration_lock(self, db: Database) -> Iterator[None]:
        yield

    def close(self) -> None:
        Database.close(self.db)


def empty_database() -> InMemory:
    return InMemory(_migrated_image())


def _driver(db: Database) -> Any:
    return db.connection()


@cache
def _default_dialect() -> Dialect:
    """For its SQL alone. Its file is never opened."""
    return dialect_for(Settings())


@cache
def _migrated_image() -> bytes:
    dialect = InMemory()
    migrate(dialect)
    image: bytes = _driver(dialect.db).serialize()
    dialect.close()
    return image
