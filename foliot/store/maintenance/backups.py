"""Backing up, restoring and moving. A backup is a SQLite file, whichever database it came from."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import gettempdir

from peewee import Database, DatabaseError

from foliot.errors import StartupError
from foliot.store.db.dialect import Dialect
from foliot.store.db.faults import explained
from foliot.store.db.sqlite import files
from foliot.store.db.sqlite.dialect import Sqlite
from foliot.store.maintenance import contents, migrate
from foliot.store.maintenance.contents import Contents, contents_of
from foliot.store.maintenance.copying import Progress
from foliot.store.maintenance.in_use import wait_for_lock

_REPLACE_IT = "To put the backup in its place, add --replace."


def back_up(source: Dialect, path: Path, progress: Progress) -> Contents:
    _refuse_to_overwrite(path)
    if not os.path.isdir(path.parent):
        raise StartupError(f"there is no folder {path.parent}. Make it, or choose another.")
    with explained(f"no backup was written to {path}"), files.draft_beside(path) as draft:
        if isinstance(source, Sqlite):
            files.require(source.path)
            with closing(source.connection(writes=False)) as db:
                files.write_copy(db, draft)
        else:
            from foliot.store.db.postgres import copying

            with files.writing(draft) as file:
                copying.export(source, file, progress)
        with files.reading(draft) as file:
            held = _checked(file, source.description)
        _refuse_to_overwrite(path)
        files.publish(draft, path)
    return held


def examine(backup: Path) -> Contents:
    """Raises `StartupError` unless this release can restore the file."""
    with explained(f"{backup} is not a usable backup"), files.reading(backup) as file:
        migrate.pending(file, str(backup))
        if files.ends_within_a_page(backup, file):
            raise StartupError(f"{backup} is cut short. Copy it again, or use another backup.")
        return _checked(file, backup)


def restore(backup: Path, target: Dialect, progress: Progress, *, replace: bool) -> Path | None:
    """Returns where the database that was replaced is kept, if it is."""
    with explained(f"cannot restore to {target.description}"):
        if isinstance(target, Sqlite):
            return _restore_file(backup, target.path, replace=replace)
        from foliot.store.db.postgres import copying

        with _with_present_schema(backup) as file:
            remedy = None if replace else _REPLACE_IT
            copying.load(file, target, progress, if_not_empty=remedy)
        return None


class Move:
    """A SQLite database that nothing else can open, on its way to Postgres."""

    def __init__(self, db: Database, description: str) -> None:
        self._db = db
        self.contents = _checked(db, description)
        if migrate.pending(db, description):
            raise StartupError(
                f"{description} has an earlier release's schema. Run foliot migrate first."
            )

    def copy_to(self, target: Dialect, progress: Progress) -> None:
        from foliot.store.db.postgres import copying

        copying.load(self._db, target, progress, if_not_empty="Create an empty database.")


@contextmanager
def moving_from(source: Dialect) -> Iterator[Move]:
    if not isinstance(source, Sqlite):
        raise StartupError(
            "FOLIOT_DATABASE_URL names Postgres, and copy-db copies from SQLite. Unset it until "
            "the copy is made. To leave a Postgres database, use foliot backup and foliot restore."
        )
    with explained(f"cannot use {source.description}"):
        files.require(source.path)
        with files.alone(source.path) as db:
            yield Move(db, source.description)


def _refuse_to_overwrite(path: Path) -> None:
    if os.path.lexists(path):
        raise StartupError(f"{path} already exists. Name a new file for the backup.")


def _checked(db: Database, description: object) -> Contents:
    if fault := files.damage(db):
        raise StartupError(f"{description} is damaged: {fault}")
    return contents_of(db, description)


def _restore_file(backup: Path, named: Path, *, replace: bool) -> Path | None:
    path = named.resolve()
    # A server that starts meanwhile waits for the migration lock. The dialect's way of taking it
    # would open the database, which may be too damaged for that.
    with open(f"{named}.lock", "a") as migration_lock:
        wait_for_lock(migration_lock)
        if path.exists() and path.samefile(backup):
            raise StartupError(f"{backup} is the database itself. Name a backup of it.")
        if _has_data(path) and not replace:
            raise contents.NotEmpty(named, _REPLACE_IT)
        if files.has_stray_wal(path) and not replace:
            raise StartupError(
                f"{path} is gone, but {path}-wal still holds its latest commits. If you moved the "
                "database, move that file with it. To discard the file, add --replace."
            )
        with files.draft_beside(path) as draft:
            with files.reading(backup) as file:
                files.write_copy(file, draft)
            with files.writing(draft) as file:
                contents.forget_processes(file)
            # Asked again, because the copy may have taken long.
            kept = files.keep_aside(path) if _has_data(path) else None
            files.remove_companions(path)
            files.publish(draft, path)
    return kept


def _has_data(path: Path) -> bool:
    """Raises `InUse`. Otherwise it leaves a sound database whole in its one file."""
    files.refuse_if_open(path)
    if not path.exists():
        return False
    try:
        with files.alone(path) as db:
            return bool(db.get_tables()) and not (migrate.applied(db) and contents.is_empty(db))
    except DatabaseError:
        return True  # Something may yet be saved from it.


@contextmanager
def _with_present_schema(backup: Path) -> Iterator[Database]:
    with files.reading(backup) as file:
        if not migrate.pending(file, str(backup)):
            yield file
            return
        with files.draft_beside(Path(gettempdir(), backup.name)) as draft:
            files.write_copy(file, draft)
            with files.writing(draft) as upgraded:
                migrate.apply_pending(upgraded)
                yield upgraded
