"""Copies every table that has a model from one database to another, a row at a time."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing

from peewee import Database, Model

from foliot.errors import StartupError
from foliot.store.db.dialect import Row
from foliot.store.models import all_tables

Progress = Callable[[str, int, int], None]
"""Is told the stage, how many rows it has done, and of how many."""

_ROWS_PER_REPORT = 1000


class Rows(ABC):
    """A database's rows as SQLite holds them: text stays escaped, and a boolean is 0 or 1."""

    def __init__(self, db: Database) -> None:
        self.db = db

    @abstractmethod
    def read(self, table: type[Model]) -> Generator[Row]: ...

    @abstractmethod
    def write(self, table: type[Model], rows: Iterable[Row]) -> None: ...

    @abstractmethod
    def clear(self, tables: list[type[Model]]) -> None: ...


class SqliteRows(Rows):
    def read(self, table: type[Model]) -> Generator[Row]:
        yield from self.db.execute_sql(f"SELECT {columns_of(table)} FROM {name_of(table)}")

    def write(self, table: type[Model], rows: Iterable[Row]) -> None:
        marks = ", ".join("?" for _ in table._meta.sorted_fields)
        insert = f"INSERT INTO {name_of(table)} ({columns_of(table)}) VALUES ({marks})"
        self.db.cursor().executemany(insert, rows)

    def clear(self, tables: list[type[Model]]) -> None:
        for table in reversed(tables):
            table.delete().execute(self.db)


def name_of(table: type[Model]) -> str:
    return f'"{table._meta.table_name}"'


def columns_of(table: type[Model]) -> str:
    return ", ".join(f'"{field.column_name}"' for field in table._meta.sorted_fields)


class _Tally:
    """A sum of hashes for each table, as the two databases return rows in different orders."""

    def __init__(self, stage: str, total: int, progress: Progress) -> None:
        self.sums: dict[type[Model], int] = {}
        self._stage, self._total, self._progress = stage, total, progress
        self._done = 0

    def passing(self, table: type[Model], rows: Iterable[Row]) -> Iterator[Row]:
        self.sums[table] = 0
        for row in rows:
            self.sums[table] += int.from_bytes(hashlib.sha256(repr(row).encode()).digest())
            self._done += 1
            if self._done % _ROWS_PER_REPORT == 0 or self._done == self._total:
                self._progress(self._stage, self._done, self._total)
            yield row


def copy_rows(source: Rows, target: Rows, progress: Progress) -> None:
    """Replace the target's rows, and read them back. Both must be in a transaction."""
    tables = all_tables()
    total = sum(table.select().count(source.db) for table in tables)
    sent, stored = _Tally("Copying", total, progress), _Tally("Verifying", total, progress)
    target.clear(tables)
    for table in tables:
        with closing(source.read(table)) as rows:
            target.write(table, sent.passing(table, rows))
    for table in tables:
        with closing(target.read(table)) as rows:
            for _ in stored.passing(table, rows):
                pass
        if stored.sums[table] != sent.sums[table]:
            raise StartupError(
                f"the copy of table {name_of(table)} differs from the original, so it was not kept"
            )
