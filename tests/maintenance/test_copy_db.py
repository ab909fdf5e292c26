import socket
import tracemalloc

import pytest
from peewee import OperationalError

from foliot.errors import StartupError
from foliot.store.db.postgres.dialect import Postgres
from foliot.store.maintenance.copying import SqliteRows
from tests.maintenance.commands import (
    OTHER_KEY,
    PASSWORD,
    connect,
    execute,
    refusal,
    rows_of,
    run,
    sqlite_file,
)
from tests.support.server import Server


@pytest.fixture
def url(postgres):
    return postgres["FOLIOT_DATABASE_URL"]


def test_runs_in_flight_go_on_in_postgres(sqlite, postgres, url, handler, tmp_path):
    sqlite["FOLIOT_MASTER_KEY"] = ""
    handler.respond = lambda task: handler.released.wait() and None
    with Server(tmp_path, sqlite) as server:
        app = server.new_app(handler_url=handler.url)
        app.register({"pushed": None, "pulled": {"dispatch": "pull"}})
        run_id, key, secret = app.start(), app.key, app.signing_secret()
        [claimed], [cut_off] = app.claim(), handler.wait_for(1)
        assert "is in use" in refusal(sqlite, "copy-db", url)
        server.kill()

    key_file = sqlite_file(sqlite).with_name("master.key")
    assert f"set it to the text in {key_file}" in run(sqlite, "copy-db", url)
    handler.released.set()
    with Server(tmp_path, postgres | {"FOLIOT_MASTER_KEY": key_file.read_text()}) as server:
        assert server.app("shop").signing_secret() == secret
        app = server.app("shop").using(key)
        app.answer(claimed).expect(200)
        assert app.ended(run_id)["status"] == "completed"
        assert handler.tasks[1]["taskId"] == cut_off["taskId"]
        assert app.start() != run_id


def test_every_row_is_copied_but_only_to_an_empty_database(filled_sqlite, postgres, url):
    before = rows_of(filled_sqlite)
    said = run(filled_sqlite, "copy-db", url)
    assert said.index("Copying: ") < said.index("Verifying: ") < said.index("Copied and verified")
    assert rows_of(postgres) == rows_of(filled_sqlite) == before
    execute(filled_sqlite, "DELETE FROM run")
    assert "already holds data" in refusal(filled_sqlite, "copy-db", url)
    assert rows_of(postgres) == before


def test_a_copy_that_reads_back_differently_is_not_kept(filled_sqlite, postgres, url):
    run(postgres, "migrate")
    execute(postgres, "ALTER TABLE step_limit ALTER opens_at TYPE real")
    before = rows_of(postgres)
    assert 'table "step_limit" differs' in refusal(filled_sqlite, "copy-db", url)
    assert rows_of(postgres) == before


def test_nothing_can_write_to_the_source_meanwhile(filled_sqlite, url, monkeypatch):
    def try_writing(rows, table):
        with connect(filled_sqlite) as db, pytest.raises(OperationalError, match="locked"):
            db.execute_sql("DELETE FROM run")
        raise KeyboardInterrupt

    monkeypatch.setattr("foliot.store.db.sqlite.dialect.LOCK_PATIENCE_SECONDS", 0)
    with monkeypatch.context() as during:
        during.setattr(SqliteRows, "read", try_writing)
        assert "Aborted" in refusal(filled_sqlite, "copy-db", url)
    run(filled_sqlite, "copy-db", url)


def test_memory_does_not_grow_with_the_database(filled_sqlite, postgres, url, tmp_path):
    execute(filled_sqlite, "UPDATE event SET detail = hex(zeroblob(100000))")
    run(postgres, "migrate")
    tracemalloc.start()
    try:
        run(filled_sqlite, "copy-db", url)
        run(postgres, "backup", tmp_path / "backup.db")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < (tmp_path / "backup.db").stat().st_size / 3


def test_the_end_of_a_password_is_not_taken_for_a_host():
    with pytest.raises(StartupError, match="Percent-encode"):
        Postgres("postgresql://me:p@ss@127.0.0.1/x")
    assert not Postgres("postgresql://me:p%40ss@127.0.0.1/x?application_name=a@b").is_remote


def test_refusals(filled_sqlite, sqlite, postgres, url, upgrade):
    assert "must be postgresql://" in run(filled_sqlite, "copy-db", "sqlite:///x", status=2)
    for unreadable in (f"me:{PASSWORD}%", f"me:{PASSWORD}%ff", f"127.0.0.1:{PASSWORD}/"):
        said = refusal(filled_sqlite, "copy-db", f"postgresql://{unreadable}@127.0.0.1/x")
        assert "Error: URL is not" in said
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        closed = f"postgresql://me:{PASSWORD}@127.0.0.1:{not_listening.getsockname()[1]}/x"
        assert "refused" in refusal(filled_sqlite, "copy-db", closed)
    assert "copies from SQLite" in refusal(postgres, "copy-db", url)
    assert "there is no database" in refusal(sqlite, "copy-db", url)
    with_other_key = filled_sqlite | {"FOLIOT_MASTER_KEY": OTHER_KEY}
    assert "not the master key" in refusal(with_other_key, "copy-db", url)
    upgrade()
    assert "Run foliot migrate" in refusal(filled_sqlite, "copy-db", url)
    with connect(postgres) as db:
        assert db.get_tables() == []
