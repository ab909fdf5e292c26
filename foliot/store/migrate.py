"""Bring a database to this release's schema, one process at a time."""

from contextlib import closing
from importlib.resources import files

from peewee import PeeweeException
from playhouse.migrations import Runner

from foliot.errors import StartupError
from foliot.store.dialect import Dialect


def migrate(dialect: Dialect) -> list[str]:
    """Returns the names of the migrations that it applied."""
    try:
        with closing(dialect.connection(writes=False)) as db, dialect.migration_lock(db):
            runner = Runner(db, str(files("foliot_migrations")))
            known = {migration.name for migration in runner.migrations()}
            if not known:
                raise StartupError("this installation has no migrations; install Foliot again")
            if unknown := sorted(runner.applied().keys() - known):
                raise StartupError(
                    f"{dialect.description} was written by a newer Foliot "
                    f"(it has migration {unknown[-1]}). Upgrade Foliot, or restore a backup."
                )
            applied: list[str] = runner.up()
            return applied
    except (PeeweeException, OSError) as error:
        reason = " ".join(str(error).split())
        raise StartupError(f"cannot use {dialect.description}: {reason}") from None
