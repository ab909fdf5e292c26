"""SQLite databases as whole files: reading, checking, copying and replacing one."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from peewee import Database, DatabaseError, SqliteDatabase

from foliot.errors import StartupError
from foliot.store.maintenance.in_use import LEAVING_SECONDS, InUse, refuse_unless


def require(path: Path) -> None:
    """SQLite would make an empty database in place of a missing one."""
    if not path.exists():
        raise StartupError(
            f"there is no database at {path}. Run this with the server's folder and settings, "
            "or set FOLIOT_INSTANCE_DIR or FOLIOT_DATABASE_URL."
        )


def reading(path: Path) -> "closing[Database]":
    """For a file that nothing is writing. It may be on a read-only disk."""
    # An immutable database needs no -shm beside it, but its -wal would be ignored.
    mode = "mode=ro" if _wal(path).exists() else "immutable=1"
    return closing(SqliteDatabase(f"{path.resolve().as_uri()}?{mode}", uri=True))


def writing(draft: Path) -> "closing[Database]":
    """A draft is thrown away after any failure, and synced when it is published."""
    return closing(SqliteDatabase(str(draft), pragmas={"synchronous": "off"}))


@contextmanager
def alone(path: Path) -> Iterator[Database]:
    """Raises `InUse` if the database is open elsewhere, and keeps all others out meanwhile."""
    with closing(SqliteDatabase(str(path), timeout=LEAVING_SECONDS)) as db:
        try:
            # As a script: a failed statement would live on in the traceback, with its lock.
            db.cursor().executescript("PRAGMA locking_mode = exclusive; BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                raise InUse(path) from None
            raise DatabaseError(error) from None
        yield db


def refuse_if_open(path: Path) -> None:
    """Each connection keeps a lock on the file and its -shm.

    Asking the system works for a damaged database too, and for one that was moved or deleted.
    """
    refuse_unless(lambda: _is_free(path) and _is_free(Path(f"{path}-shm")), path)


def has_stray_wal(path: Path) -> bool:
    """The database was moved or deleted without its latest commits."""
    return not path.exists() and _wal(path).exists() and _wal(path).stat().st_size > 0


def ends_within_a_page(path: Path, db: Database) -> bool:
    """SQLite would read the rest of that page as zeros, and may find no fault in them."""
    page_size: int = db.execute_sql("PRAGMA page_size").fetchone()[0]
    return path.stat().st_size % page_size != 0


def damage(db: Database) -> str | None:
    """The first fault in the pages, indexes or references. It reads the whole file."""
    [verdict] = db.execute_sql("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        return " ".join(verdict.split())
    if orphan := db.execute_sql("PRAGMA foreign_key_check").fetchone():
        return f"a row of {orphan[0]} refers to a missing row of {orphan[2]}"
    return None


def write_copy(db: Database, draft: Path) -> None:
    """Of one moment, while others go on writing. What was deleted is left behind."""
    db.execute_sql("VACUUM INTO ?", [str(draft.absolute())])


@contextmanager
def draft_beside(path: Path) -> Iterator[Path]:
    """An empty private file on the disk of `path`. Unless published, it goes with the block."""
    with TemporaryDirectory(prefix=f"{path.name}.", suffix=".partial", dir=path.parent) as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        yield draft


def publish(draft: Path, path: Path) -> None:
    """Even across a power cut, `path` is either as it was or the whole of the draft."""
    _sync(draft)
    draft.replace(path)
    _sync(path.parent)


def keep_aside(path: Path) -> Path:
    """Give the database a second name, and its -wal too, if it has one."""
    names = (Path(f"{path}.replaced-{number}") for number in count(1))
    kept = next(name for name in names if not name.exists())
    os.link(path, kept)
    if _wal(path).exists():
        _wal(path).replace(_wal(kept))
    return kept


def remove_companions(path: Path) -> None:
    """SQLite would apply another database's leftovers to whichever file next has this name."""
    for ending in ("-wal", "-shm", "-journal"):
        Path(f"{path}{ending}").unlink(missing_ok=True)
    _sync(path.parent)


def _is_free(path: Path) -> bool:
    with suppress(FileNotFoundError), path.open("r+b") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
    return True


def _wal(path: Path) -> Path:
    return Path(f"{path.resolve()}-wal")


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
