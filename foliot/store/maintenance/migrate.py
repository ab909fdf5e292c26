"""Bring a database to this release's schema, one process at a time."""

import logging
from collections.abc import Callable
from contextlib import closing
from importlib.resources import files
from pathlib import Path

from peewee import Database
from playhouse.migrations import Runner

from foliot.errors import StartupError
from foliot.store.db.dialect import Dialect
from foliot.store.db.faults import explained
from foliot.store.db.sqlite import files as sqlite_files
from foliot.store.db.sqlite.dialect import Sqlite

log = logging.getLogger(__name__)


class NewerSchema(StartupError):
    """The database has a migration that this release does not know."""


def migrate(dialect: Dialect, tell: Callable[[str], None] = log.info) -> list[str]:
    """Returns the names of the migrations that it applied."""
    check_address(dialect)
    with (
        explained(f"cannot use {dialect.description}"),
        closing(dialect.connection(writes=False)) as db,
        dialect.migration_lock(db),
    ):
        to_apply = pending(db, dialect.description)
        if to_apply and applied(db) and isinstance(dialect, Sqlite):
            snapshot = Path(f"{dialect.path}.before-{to_apply[0]}")
            _take_snapshot(db, snapshot)
            tell(f"The database as it was before migrating is kept in {snapshot}")
        return apply_pending(db)


def check_address(dialect: Dialect) -> None:
    for warning in dialect.check_address():
        log.warning("%s", warning)


def applied(db: Database) -> list[str]:
    return sorted(_runner(db).applied())


def pending(db: Database, description: str) -> list[str]:
    known = [migration.name for migration in _runner(db).migrations()]
    if not known:
        raise StartupError("this installation has no migrations; install Foliot again")
    done = applied(db)
    if unknown := [name for name in done if name not in known]:
        raise NewerSchema(
            f"{description} was written by a newer Foliot (it has migration {unknown[-1]}). "
            "Upgrade Foliot, or restore an earlier backup."
        )
    return [name for name in known if name not in done]


def apply_pending(db: Database) -> list[str]:
    """The caller holds the migration lock, or is the only one to know of this database."""
    names: list[str] = _runner(db).up()
    return names


def _runner(db: Database) -> Runner:
    return Runner(db, str(files("foliot_migrations")))


def _take_snapshot(db: Database, snapshot: Path) -> None:
    with (
        explained(f"nothing was migrated, because the snapshot {snapshot} cannot be written"),
        sqlite_files.draft_beside(snapshot) as draft,
    ):
        sqlite_files.write_copy(db, draft)
        sqlite_files.publish(draft, snapshot)
