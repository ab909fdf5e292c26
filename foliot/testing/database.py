"""SQLite in memory, migrated once for each process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from peewee import Database, SqliteDatabase

from foliot.store.migrate import migrate
from foliot.store.sqlite import Sqlite

T = TypeVar("T")


class _KeptOpen(SqliteDatabase):
    def close(self) -> bool:
        return False  # The data would go with the connection.


class InMemory(Sqlite):
    """Every reader and the writer share one connection: nothing here runs side by side."""

    reader_count = 1
    description = "the test's database"

    def __init__(self, image: bytes | None = None) -> None:
        self.db: Database = _KeptOpen(
            ":memory:",
            thread_safe=False,
            check_same_thread=False,
            returning_clause=True,
            cached_statements=256,
            pragmas={"foreign_keys": 1},
        )
        if image:
            self.db.connection().deserialize(image)

    def connection(self, *, writes: bool) -> Database:
        return self.db

    def perform(self, transaction: Callable[[], T], *, writes: bool) -> T:
        return transaction()

    @contextmanager
    def migration_lock(self, db: Database) -> Iterator[None]:
        yield

    def close(self) -> None:
        Database.close(self.db)


def empty_database() -> InMemory:
    return InMemory(_migrated_image())


@cache
def _migrated_image() -> bytes:
    dialect = InMemory()
    migrate(dialect)
    image: bytes = dialect.db.connection().serialize()
    dialect.close()
    return image
