"""`foliot doctor`'s questions to a database. They only read."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from peewee import JOIN, Database

from foliot.common.findings import Finding
from foliot.errors import StartupError
from foliot.store.db.dialect import Dialect
from foliot.store.db.faults import explained
from foliot.store.db.sqlite import files
from foliot.store.db.sqlite.dialect import Sqlite
from foliot.store.db.text import SealedField
from foliot.store.models import all_tables
from foliot.store.models.tenants import App
from foliot.store.models.triggers import Hook, HookSecret, TriggerSecret
from foliot.store.models.workflows import WorkflowVersion

_WAL_RESET_FIXED_IN = (3, 51, 3)
_WAL_RESET_BACKPORTS = {(3, 44): 6, (3, 50): 7}
_LITTLE_ROOM = 100 * 2**20
_POSTGRES = """
    SELECT current_setting('server_version'), current_setting('server_encoding'),
        current_setting('fsync')::bool, current_setting('transaction_read_only')::bool,
        current_setting('max_connections')::int
            - current_setting('superuser_reserved_connections')::int,
        has_schema_privilege(current_schema(), 'CREATE')
"""


@contextmanager
def opened(dialect: Dialect, instance_dir: Path) -> Iterator[Database | None]:
    """None in place of a SQLite file that a first start has yet to make."""
    with explained(f"cannot use {dialect.description}"):
        if isinstance(dialect, Sqlite) and not dialect.path.exists():
            folder = dialect.path.parent
            if not folder.is_dir() and folder.resolve() != instance_dir.resolve():
                raise StartupError(f"there is no folder {folder} (FOLIOT_DATABASE_URL)")
            yield None
            return
        with closing(dialect.connection(writes=False)) as db:
            yield db


def check_storage(dialect: Dialect, db: Database, workers: int) -> Iterator[Finding]:
    if isinstance(dialect, Sqlite):
        return _check_file(dialect.path, db)
    # Each process also has a writer and a listener.
    return _check_postgres(db, connections=workers * (dialect.reader_count + 2))


def check_library(dialect: Dialect) -> Iterator[Finding]:
    if not isinstance(dialect, Sqlite):
        return
    major, minor, patch = version = sqlite3.sqlite_version_info
    name = f"SQLite {major}.{minor}.{patch}"
    if version >= _WAL_RESET_FIXED_IN or patch >= _WAL_RESET_BACKPORTS.get(version[:2], patch + 1):
        yield Finding("ok", name)
    else:
        yield Finding(
            "warning",
            f"{name} has the WAL-reset bug, unless your system has patched it. On rare occasions "
            "it corrupts a database that two processes write to. Foliot's own take turns. Let no "
            "other program write or checkpoint, or use a Python with SQLite 3.51.3 or later.",
        )


def check_privacy(file: Path) -> Iterator[Finding]:
    if file.exists() and file.stat().st_mode & 0o077:
        yield Finding("warning", f"{file} is open to other users. Run: chmod 600 {file}")


def handler_urls(db: Database) -> dict[str, str]:
    query = App.select(App.id, App.handler_url).where(App.handler_url.is_null(False))
    return dict(query.order_by(App.id).tuples().execute(db))


def sealed_values(db: Database) -> Iterator[tuple[str, str]]:
    """Each with the name of its column and row."""
    for table in all_tables():
        key = table._meta.get_primary_keys()
        for column in table._meta.sorted_fields:
            if isinstance(column, SealedField):
                query = table.select(column, *key).where(column.is_null(False))
                for sealed, *row in query.tuples().execute(db):
                    yield f"{table._meta.table_name}.{column.name} of {row}", sealed


def hook_documents(db: Database) -> Iterator[tuple[str, str, str]]:
    """The app, name and JSON of each workflow that answers under /hooks."""
    query = Hook.select(Hook.app, Hook.workflow, WorkflowVersion.document).join(WorkflowVersion)
    return iter(query.tuples().iterator(db))


def missing_trigger_secrets(db: Database) -> list[tuple[str, str, str]]:
    """The app, the workflow, and the name of the secret that it needs."""
    same = (TriggerSecret.app == HookSecret.app) & (TriggerSecret.name == HookSecret.name)
    query = HookSecret.select(HookSecret.app, HookSecret.workflow, HookSecret.name)
    query = query.join(TriggerSecret, JOIN.LEFT_OUTER, on=same).where(TriggerSecret.name.is_null())
    return list(query.tuples().execute(db))


def _check_file(path: Path, db: Database) -> Iterator[Finding]:
    if fault := files.damage(db):
        raise StartupError(f"{path} is damaged: {fault}. Restore a backup.")
    size, free = path.stat().st_size, shutil.disk_usage(path).free
    yield Finding("ok", f"{path} is sound: {size / 2**20:,.1f} MiB, {free / 2**20:,.0f} MiB free")
    if not (os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)):
        yield Finding("problem", f"this user cannot write to {path}, or to its folder")
    if free < max(size, _LITTLE_ROOM):
        yield Finding("warning", "its disk is short of room: an upgrade first copies the database")
    yield from check_privacy(path)


def _check_postgres(db: Database, connections: int) -> Iterator[Finding]:
    facts = db.execute_sql(_POSTGRES).fetchone()
    version, encoding, syncs, is_read_only, allowed, may_create = facts
    yield Finding("ok", f"Postgres {version} answers")
    if encoding not in ("UTF8", "SQL_ASCII"):
        yield Finding("problem", f"its encoding is {encoding}. Create it with ENCODING 'UTF8'.")
    if is_read_only:
        yield Finding("problem", "it is read-only. Name the primary in FOLIOT_DATABASE_URL.")
    if not may_create:
        yield Finding(
            "problem",
            "this role may not create tables, as a first start and an upgrade do. "
            "Make it the database's owner: ALTER DATABASE name OWNER TO role",
        )
    if not syncs:
        yield Finding("warning", "fsync is off, so a power cut can lose what was acknowledged")
    if connections > allowed:
        yield Finding(
            "warning",
            f"this server may open {connections} connections, and Postgres allows {allowed}. "
            "Raise max_connections, or lower FOLIOT_WORKERS.",
        )
