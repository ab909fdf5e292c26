import os
import resource
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from foliot.store.maintenance.copying import SqliteRows
from foliot.store.models.runs import Run
from tests.maintenance.commands import (
    OTHER_KEY,
    connect,
    execute,
    files_in,
    overwrite_page,
    refusal,
    rows_of,
    run,
    sqlite_file,
)
from tests.support.databases import is_postgres
from tests.support.local import Local

ORPHANS = ("PRAGMA foreign_keys = off", "DELETE FROM workflow_version")


def test_a_backup_under_load_is_restored_and_its_runs_finish(database, serve, handler, tmp_path):
    file, done = tmp_path / "backup.db", threading.Event()
    handler.respond = lambda task: handler.released.wait() and None
    server = serve()
    app = server.new_app(handler_url=handler.url)
    app.register({"one": None, "two": {"depends_on": "one"}})
    before = [app.start() for _ in range(3)]
    cut_off = {task["taskId"] for task in handler.wait_for(3)}

    def keep_starting():
        for _ in range(20):
            if not done.is_set():
                app.start()

    with ThreadPoolExecutor() as pool:
        load = pool.submit(keep_starting)
        said = run(database, "backup", file)
        done.set()
        load.result()
    assert "It is in FOLIOT_MASTER_KEY" in said
    assert file.stat().st_mode & 0o777 == 0o600
    too_late = app.start()
    assert "is in use" in refusal(database, "restore", file, "--replace")
    if not is_postgres(database):
        moved = sqlite_file(database).rename(tmp_path / "moved.db")
        assert "is in use" in refusal(database, "restore", file, "--replace")
        moved.rename(sqlite_file(database))
    server.kill()

    assert "add --replace" in refusal(database, "restore", file)
    assert "serve --no-dispatch" in run(database, "restore", file, "--replace")
    handler.received.clear()
    handler.released.set()
    app = serve().app("shop")
    restored = [listed["id"] for listed in app.items("/runs")]
    assert set(before) <= set(restored) and too_late not in restored
    assert f"and {len(restored)} runs" in said
    assert {app.ended(run_id)["status"] for run_id in [*restored, app.start()]} == {"completed"}
    assert cut_off <= {task["taskId"] for task in handler.tasks}


def test_every_row_survives_the_way_there_and_back(database, filled_sqlite, backup, sqlite):
    run(database, "restore", backup)
    again = backup.with_name("a name? with #odd %41 marks")
    run(database, "backup", again)
    run(sqlite, "restore", again)
    assert rows_of(sqlite) == rows_of(database) == rows_of(filled_sqlite)
    assert sqlite_file(sqlite).stat().st_mode & 0o777 == 0o600


def test_a_backup_of_postgres_is_of_one_moment(postgres, backup, sqlite, monkeypatch):
    run(postgres, "restore", backup)
    before = rows_of(postgres)
    write = SqliteRows.write

    def write_and_meddle(rows, table, source):
        write(rows, table, source)
        if table is Run:
            execute(postgres, "DELETE FROM run")

    monkeypatch.setattr(SqliteRows, "write", write_and_meddle)
    run(postgres, "backup", backup.with_name("second.db"))
    run(sqlite, "restore", backup.with_name("second.db"))
    assert rows_of(sqlite) == before != rows_of(postgres)


def test_a_backup_that_runs_out_of_room_leaves_no_file(database, backup, tmp_path):
    run(database, "restore", backup)
    (folder := tmp_path / "backups").mkdir()
    room = backup.stat().st_size // 2
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        said = refusal(database, "backup", folder / "new.db")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "disk I/O error" in said
    assert files_in(folder) == {}


def test_backup_overwrites_nothing_and_makes_no_database(filled_sqlite, sqlite, backup, tmp_path):
    before, new = backup.read_bytes(), tmp_path / "new.db"
    assert "already exists" in refusal(filled_sqlite, "backup", backup)
    assert backup.read_bytes() == before
    assert "there is no folder" in refusal(filled_sqlite, "backup", tmp_path / "absent" / "new.db")
    assert "there is no database" in refusal(sqlite, "backup", new)
    assert not sqlite_file(sqlite).parent.exists()
    execute(filled_sqlite, *ORPHANS)
    assert "is damaged" in refusal(filled_sqlite, "backup", new)
    assert list(tmp_path.glob("new.db*")) == []


def test_the_key_file_is_named_and_needed(sqlite, tmp_path):
    environ, file = sqlite | {"FOLIOT_MASTER_KEY": ""}, tmp_path / "backup.db"
    Local(environ).close()
    key_file = sqlite_file(environ).with_name("master.key")
    said = run(environ, "backup", file)
    assert f"from {sqlite_file(environ)} to" in said and f"It is in {key_file}" in said
    assert key_file.read_bytes().strip() not in file.read_bytes()

    key_file.rename(tmp_path / "kept.key")
    assert "Warning: the master key" in run(environ, "backup", tmp_path / "second.db")
    assert "is missing" in refusal(environ, "restore", file)
    assert not key_file.exists()
    (tmp_path / "kept.key").rename(key_file)
    assert "Restored 0 apps" in run(environ, "restore", file)


def test_restore_needs_the_backups_key(database, backup):
    message = refusal(database | {"FOLIOT_MASTER_KEY": OTHER_KEY}, "restore", backup)
    assert "FOLIOT_MASTER_KEY is not the master key" in message


def changed_by(*statements):
    return lambda file: execute({"FOLIOT_DATABASE_URL": f"sqlite:///{file}"}, *statements)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda file: file.write_text("Not a database.\n" * 100), "not a database"),
        (lambda file: file.write_bytes(b""), "no tables of Foliot's"),
        (lambda file: os.truncate(file, file.stat().st_size // 2), "malformed"),
        (lambda file: os.truncate(file, file.stat().st_size - 1), "cut short"),
        (lambda file: overwrite_page(file, 30), "backup.db is"),
        (changed_by(*ORPHANS), "refers to a missing row"),
        (changed_by("UPDATE schema_migration SET name = '9' || name"), "newer Foliot"),
    ],
    ids=["text", "empty", "cut short", "a byte short", "bad page", "orphans", "newer"],
)
def test_a_bad_file_replaces_nothing(filled_sqlite, backup, spoil, words):
    spoil(backup)
    before = files_in(sqlite_file(filled_sqlite).parent)
    assert words in refusal(filled_sqlite, "restore", backup, "--replace")
    assert files_in(sqlite_file(filled_sqlite).parent) == before


def test_the_sqlite_database_that_is_replaced_is_kept(filled_sqlite, backup):
    live, backed_up = sqlite_file(filled_sqlite), rows_of(filled_sqlite)
    assert "the database itself" in refusal(filled_sqlite, "restore", live, "--replace")
    execute(filled_sqlite, "DELETE FROM run")
    later = rows_of(filled_sqlite)
    assert f"kept as {live}.replaced-1" in run(filled_sqlite, "restore", backup, "--replace")
    assert rows_of(filled_sqlite) == backed_up
    run(filled_sqlite, "restore", f"{live}.replaced-1", "--replace")
    assert rows_of(filled_sqlite) == later


def test_a_database_too_damaged_to_open_is_replaced(filled_sqlite, backup):
    live, backed_up = sqlite_file(filled_sqlite), rows_of(filled_sqlite)
    overwrite_page(live, 0)
    damaged = live.read_bytes()
    assert "add --replace" in refusal(filled_sqlite, "restore", backup)
    run(filled_sqlite, "restore", backup, "--replace")
    assert rows_of(filled_sqlite) == backed_up
    assert Path(f"{live}.replaced-1").read_bytes() == damaged


def test_the_wal_of_a_deleted_database_is_not_applied(filled_sqlite, backup):
    live, backed_up = sqlite_file(filled_sqlite), rows_of(filled_sqlite)
    with connect(filled_sqlite) as db:
        db.execute_sql("DELETE FROM run")
        left_over = Path(f"{live}-wal").read_bytes()
    live.unlink()
    Path(f"{live}-wal").write_bytes(left_over)
    assert "move that file with it" in refusal(filled_sqlite, "restore", backup)
    assert Path(f"{live}-wal").read_bytes() == left_over
    run(filled_sqlite, "restore", backup, "--replace")
    assert rows_of(filled_sqlite) == backed_up


def test_a_restore_that_postgres_refuses_halfway_changes_nothing(postgres, backup):
    run(postgres, "restore", backup)
    with closing(Local(postgres)) as local:
        local.app("shop").start(workflow="pair")
    before = rows_of(postgres)
    changed_by("UPDATE task SET failures = 1e12")(backup)
    assert 'table "task"' in refusal(postgres, "restore", backup, "--replace")
    assert rows_of(postgres) == before
    with closing(Local(postgres)) as local:
        local.app("shop").start(workflow="pair")  # With the id that was next.


def test_a_later_release_restores_the_backup(database, backup, upgrade):
    before = backup.read_bytes()
    upgrade()
    run(database, "restore", backup)
    with closing(Local(database)) as local:
        assert local.app("shop").get("").expect(200)["name"] == "migrated"
    assert backup.read_bytes() == before


def test_postgres_with_another_releases_schema(postgres, backup, upgrade):
    run(postgres, "migrate")
    upgrade()
    assert "with that release" in refusal(postgres, "backup", backup.with_name("second.db"))
    execute(postgres, "INSERT INTO schema_migration (name, applied) VALUES ('9999_last', now())")
    assert "Create an empty database" in refusal(postgres, "restore", backup, "--replace")
