"""The copy of a SQLite database that is taken before it is migrated."""

from pathlib import Path

from tests.maintenance.commands import files_in, refusal, rows_of, run, sqlite_file


def snapshot_of(environ):
    return Path(f"{sqlite_file(environ)}.before-9000_later")


def test_none_is_taken_of_a_new_or_an_up_to_date_database(sqlite):
    run(sqlite, "migrate")
    run(sqlite, "migrate")
    assert files_in(sqlite_file(sqlite).parent).keys() == {"foliot.db", "foliot.db.lock"}


def test_the_earlier_release_goes_back_to_it(filled_sqlite, upgrade, monkeypatch):
    before, snapshot = rows_of(filled_sqlite), snapshot_of(filled_sqlite)
    upgrade()
    assert f"kept in {snapshot}" in run(filled_sqlite, "migrate")
    assert rows_of(filled_sqlite) != before
    assert snapshot.stat().st_mode & 0o777 == 0o600

    monkeypatch.undo()
    assert "newer Foliot (it has migration 9000_later)" in refusal(filled_sqlite, "migrate")
    run(filled_sqlite, "restore", snapshot, "--replace")
    assert "Applied" not in run(filled_sqlite, "migrate")
    assert rows_of(filled_sqlite) == before


def test_nothing_is_migrated_without_it(filled_sqlite, upgrade):
    before = rows_of(filled_sqlite)
    snapshot_of(filled_sqlite).mkdir()
    upgrade()
    assert "nothing was migrated" in refusal(filled_sqlite, "migrate")
    assert rows_of(filled_sqlite) == before


def test_a_migration_that_fails_can_be_tried_again(filled_sqlite, upgrade):
    upgrade("UPDATE absent SET name = ''")
    assert "no such table" in refusal(filled_sqlite, "migrate")
    upgrade("SELECT 'mended'")
    assert "Applied 9000_later" in run(filled_sqlite, "migrate")
