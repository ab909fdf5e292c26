"""A whole Postgres database as the source or the target of a copy."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager

import psycopg
from peewee import AutoField, BooleanField, Database, Model

from foliot.errors import StartupError
from foliot.store.db.dialect import Dialect, Row
from foliot.store.db.faults import explained
from foliot.store.maintenance import contents, migrate
from foliot.store.maintenance.copying import (
    Progress,
    Rows,
    SqliteRows,
    columns_of,
    copy_rows,
    name_of,
)
from foliot.store.maintenance.in_use import refuse_unless

_NO_TIME_LIMITS = "SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0"
_OTHER_SESSIONS = """
    SELECT pid FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()
    AND application_name IN ('foliot', current_setting('application_name'))
"""


class PostgresRows(Rows):
    def read(self, table: type[Model]) -> Generator[Row]:
        columns = ", ".join(
            f'"{field.column_name}"{"::int" if isinstance(field, BooleanField) else ""}'
            for field in table._meta.sorted_fields
        )
        select = f"SELECT {columns} FROM {name_of(table)}"
        yield from self.db.cursor().stream(select, binary=True)

    def write(self, table: type[Model], rows: Iterable[Row]) -> None:
        name = name_of(table)
        with (
            explained(f"table {name} could not be copied, so no rows were kept", psycopg.Error),
            self.db.cursor().copy(f"COPY {name} ({columns_of(table)}) FROM STDIN") as copy,
        ):
            for row in rows:
                copy.write_row(row)
        if isinstance(key := table._meta.primary_key, AutoField):
            self.db.execute_sql(
                f'SELECT setval(pg_get_serial_sequence(%s, %s), max("{key.column_name}")) '
                f"FROM {name}",
                [name, key.column_name],
            )
        # Until autovacuum came by, queries would be planned as for an empty table.
        self.db.execute_sql(f"ANALYZE {name}")

    def clear(self, tables: list[type[Model]]) -> None:
        # Once restarted, a sequence is rolled back with the transaction, `setval` and all.
        self.db.execute_sql(f"TRUNCATE {', '.join(map(name_of, tables))} RESTART IDENTITY")


def export(source: Dialect, file: Database, progress: Progress) -> None:
    """Fill an empty SQLite database from one snapshot of a Postgres one."""
    with _session(source) as db:
        db.execute_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        if not migrate.applied(db):
            raise StartupError(f"{source.description} holds no tables of Foliot's")
        if migrate.pending(db, source.description):
            raise StartupError(
                f"{source.description} has an earlier release's schema. "
                "Back it up with that release, or with pg_dump."
            )
        migrate.apply_pending(file)
        with file.atomic():
            copy_rows(PostgresRows(db), SqliteRows(file), progress)


def load(file: Database, target: Dialect, progress: Progress, *, if_not_empty: str | None) -> None:
    """All of the rows or none. `if_not_empty` is the refusal's remedy; None replaces the data."""
    # A server that starts meanwhile waits for the migration lock.
    with _session(target) as db, target.migration_lock(db):
        refuse_unless(lambda: not db.execute_sql(_OTHER_SESSIONS).fetchone(), target.description)
        if if_not_empty and not contents.is_empty(db):
            raise contents.NotEmpty(target.description, if_not_empty)
        try:
            migrate.pending(db, target.description)
        except migrate.NewerSchema:
            raise StartupError(
                f"{target.description} has a newer Foliot's tables, which this release cannot "
                "replace. Create an empty database, and use that."
            ) from None
        migrate.apply_pending(db)
        # After a failure it is the closing of the connection that rolls this back.
        db.execute_sql("BEGIN")
        copy_rows(SqliteRows(file), PostgresRows(db), progress)
        contents.forget_processes(db)
        db.execute_sql("COMMIT")


@contextmanager
def _session(dialect: Dialect) -> Iterator[Database]:
    migrate.check_address(dialect)
    with (
        explained(f"the copy to or from {dialect.description} failed", psycopg.Error),
        closing(dialect.connection(writes=False)) as db,
    ):
        db.execute_sql(_NO_TIME_LIMITS)
        yield db
