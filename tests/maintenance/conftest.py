import shutil
from importlib.resources import files

import pytest

from tests.maintenance.commands import run, sqlite_file, write_fixture
from tests.support.databases import new_database


@pytest.fixture
def filled_sqlite(tmp_path):
    with new_database(tmp_path) as environ:
        write_fixture(sqlite_file(environ))
        run(environ, "migrate")
        yield environ


@pytest.fixture
def postgres(tmp_path, cluster):
    with new_database(tmp_path, cluster) as environ:
        yield environ


@pytest.fixture
def backup(tmp_path, filled_sqlite):
    run(filled_sqlite, "backup", tmp_path / "backup.db")
    return tmp_path / "backup.db"


@pytest.fixture
def upgrade(tmp_path, monkeypatch):
    """Turns this release into a later one, with a migration that runs this SQL."""

    def add_migration(sql="UPDATE app SET name = 'migrated'"):
        folder = tmp_path / "migrations"
        shutil.copytree(files("foliot_migrations"), folder, dirs_exist_ok=True)
        (folder / "9000_later.py").write_text(f"def up(migrator, db): db.execute_sql({sql!r})")
        monkeypatch.setattr("foliot.store.maintenance.migrate.files", lambda package: folder)

    return add_migration
