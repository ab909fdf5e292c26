"""What a Postgres URL can lead to: a pooler, a schema, a lock that someone holds."""

import fcntl
from contextlib import ExitStack

import psycopg
import pytest

from tests.maintenance.commands import OTHER_KEY, PASSWORD, refusal, rows_of, run, sqlite_file
from tests.support.databases import connect, execute
from tests.support.pgbouncer import pgbouncer
from tests.support.process import Process, foliot
from tests.support.server import Server

URL = "FOLIOT_DATABASE_URL"


def with_path(environ, search_path):
    return environ | {URL: f"{environ[URL]}?options=-csearch_path%3D{search_path}"}


def schemas_with_tables(environ):
    with connect(environ) as connection:
        query = "SELECT DISTINCT schemaname FROM pg_tables WHERE tablename = 'run' ORDER BY 1"
        return [name for [name] in connection.execute(query)]


@pytest.fixture
def pooled(postgres):
    with pgbouncer(postgres[URL]) as urls:
        yield {mode: postgres | {URL: url} for mode, url in urls.items()}


def test_a_start_refuses_transaction_mode_and_leaves_the_pool_as_it_was(
    postgres, pooled, cluster, tmp_path
):
    with Process(foliot("serve", "--port", 0), tmp_path, env=pooled["transaction"]) as process:
        assert process.wait_for_exit() == 1, process.log
    assert f"at 127.0.0.1, port {cluster.port}" in process.log
    assert "Traceback" not in process.log
    assert schemas_with_tables(postgres) == []
    with connect(pooled["transaction"]) as connection:
        assert connection.execute("SHOW statement_timeout").fetchone() == ("0",)
        assert connection.execute("SELECT FROM pg_locks WHERE locktype = 'advisory'").rowcount == 0


@pytest.mark.parametrize("mode", ["transaction", "statement"])
def test_every_command_refuses_shared_sessions(
    pooled, filled_sqlite, backup, tmp_path, monkeypatch, mode
):
    monkeypatch.setattr("foliot.store.db.postgres.pooler._NOTICE_SECONDS", 0.05)
    new_backup = ["backup", tmp_path / "new.db"]
    for command in (["doctor"], ["migrate"], ["rekey"], ["restore", backup], new_backup):
        assert "Use a pooler in session mode" in refusal(pooled[mode], *command)
    assert "Use a pooler in session mode" in refusal(filled_sqlite, "copy-db", pooled[mode][URL])


def test_session_mode_serves_and_restarts(pooled, backup, tmp_path):
    run(pooled["session"], "restore", backup)
    for name in ("first", "second"):
        with Server(tmp_path, pooled["session"], "--no-dispatch") as server:
            assert server.get("/apps/shop").status == 200
            server.new_app(name)
            server.kill()
    run(pooled["session"], "migrate")


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("?pgbouncer=true", "'pgbouncer', which libpq does not know. Remove it. It marks the"),
        ("?sslmode=disable&connection_limit=1", "'connection_limit', which libpq does not know"),
        ("?schema=shop", "write options=-csearch_path%3DNAME"),
        ("?options=-csearch_path=shop", "gives 'options' a value that libpq cannot read"),
        (f"?password=a&{PASSWORD}=b", "has a parameter, number 2,"),
        (f"?{PASSWORD}=b@127.0.0.1/foliot", "special characters in its password"),
    ],
)
def test_a_parameter_that_libpq_refuses_is_named(sqlite, rest, words):
    environ = sqlite | {URL: f"postgresql://foliot:{PASSWORD}@127.0.0.1/foliot{rest}"}
    assert words in refusal(environ, "migrate")
    assert words in refusal(environ, "doctor")


def test_a_search_path_that_names_no_schema(postgres, backup):
    for command in (["doctor"], ["migrate"], ["restore", backup]):
        said = refusal(with_path(postgres, "absent"), *command)
        assert "search_path (absent) names no schema that exists" in said
        assert "owner" not in said


def test_a_schema_named_after_the_role_hides_nothing(postgres, backup, tmp_path, upgrade):
    run(postgres, "restore", backup)
    before = rows_of(postgres)
    execute(postgres, "CREATE SCHEMA foliot", "CREATE TABLE foliot.app (unrelated int)")
    assert "Applied" not in run(postgres, "migrate")
    assert "already holds data" in refusal(postgres, "restore", backup)
    assert "is not the master key" in refusal(postgres | {"FOLIOT_MASTER_KEY": OTHER_KEY}, "doctor")
    run(postgres, "backup", tmp_path / "again.db")
    assert rows_of(postgres) == before
    with Server(tmp_path, postgres, "--no-dispatch") as server:
        server.get("/apps/shop").expect(200)
    upgrade("CREATE TABLE later (id int)")
    run(postgres, "migrate")
    execute(postgres, "SELECT FROM public.later")
    assert schemas_with_tables(postgres) == ["public"]


def test_a_second_set_of_tables_is_made_only_when_the_url_asks(postgres):
    execute(postgres, 'CREATE SCHEMA "Own"')
    run(with_path(postgres, "%22Own%22"), "migrate")
    for environ in (postgres, with_path(postgres, "absent")):
        assert "tables are in the schema 'Own'" in refusal(environ, "migrate")
    assert schemas_with_tables(postgres) == ["Own"]
    run(with_path(postgres, "public"), "migrate")
    assert schemas_with_tables(postgres) == ["Own", "public"]
    assert "each hold a set" not in run(postgres, "doctor")
    assert "'Own' and 'public' each hold" in run(with_path(postgres, "%22Own%22,public"), "doctor")


def test_the_advice_for_tables_off_the_path_works(postgres):
    execute(postgres, 'CREATE SCHEMA "My shop"')
    run(with_path(postgres, "%22My%5C%20shop%22"), "migrate")
    advice = refusal(postgres, "migrate").split("add ")[1].split()[0]
    assert "Applied" not in run(postgres | {URL: f"{postgres[URL]}?{advice}"}, "migrate")


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("SELECT pg_advisory_xact_lock(hashtextextended('foliot migrations', 0))", "the migration"),
        ("LOCK schema_migration", "a lock on a table"),
    ],
)
def test_a_wait_for_a_postgres_lock_names_its_holder(postgres, tmp_path, sql, words):
    run(postgres, "migrate")
    with psycopg.connect(postgres[URL]) as holder:
        holder.execute(sql)
        with Server(tmp_path, postgres) as server:
            server.process.wait_for_log(f"waiting for {words}.* process {holder.info.backend_pid} ")
            holder.commit()
            server.get("/health").expect(200)


def test_a_wait_for_the_sqlite_lock_is_logged(filled_sqlite, tmp_path):
    with ExitStack() as stack:
        lock = stack.enter_context(open(f"{sqlite_file(filled_sqlite)}.lock"))
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = stack.enter_context(Process(foliot("migrate"), tmp_path, env=filled_sqlite))
        process.wait_for_log("waiting for the migration lock.*foliot.db.lock")
        lock.close()
        assert process.wait_for_exit() == 0
