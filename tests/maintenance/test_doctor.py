import re
import socket
from contextlib import closing
from importlib.resources import files
from ipaddress import ip_address

import pytest

from foliot.errors import StartupError
from tests.maintenance.commands import (
    OTHER_KEY,
    PASSWORD,
    execute,
    files_in,
    overwrite_page,
    rows_of,
    run,
    sqlite_file,
)
from tests.support.local import Local

NAMES = {"handler.example": "93.184.216.34", "inside.example": "10.1.2.3"}


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    def resolve(host, port):
        if host not in NAMES:
            raise OSError("no such name")
        return [ip_address(NAMES[host])]

    monkeypatch.setattr("foliot.egress.checkup.resolve_name", resolve)
    # libpq has sockets of its own.
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it connected"))


def findings(environ, level, status):
    return re.findall(rf"^{level} +(.*)", run(environ, "doctor", status=status), re.MULTILINE)


def problem(environ):
    [only] = findings(environ, "problem", 1)
    return only


def warnings(environ):
    return "\n".join(findings(environ, "warning", 0))


def test_a_sound_installation(database, backup):
    run(database, "restore", backup)
    before = rows_of(database)
    good = findings(database, "ok", 0)
    assert {line.split()[0] for line in good} == {
        *("plugins", "settings", "database", "keys", "handlers")
    }
    assert "shop: https://handler.example:443 is allowed" in good[-1]
    assert "is not the master key" in problem(database | {"FOLIOT_MASTER_KEY": OTHER_KEY})
    assert "FOLIOT_MASTER_KEY is" in problem(database | {"FOLIOT_MASTER_KEY": ""})
    assert rows_of(database) == before


def test_before_the_first_start_it_makes_nothing(database):
    for _ in range(2):
        assert "is new" in warnings(database)
    assert not sqlite_file(database).parent.exists()


def test_it_migrates_nothing_and_names_a_newer_schema(filled_sqlite, upgrade, monkeypatch):
    before = files_in(sqlite_file(filled_sqlite).parent)
    upgrade()
    assert "will apply 9000_later" in warnings(filled_sqlite)
    assert files_in(sqlite_file(filled_sqlite).parent) == before
    run(filled_sqlite, "migrate")
    monkeypatch.setattr("foliot.store.maintenance.migrate.files", files)
    assert "newer Foliot" in problem(filled_sqlite)


def test_settings(sqlite, tmp_path):
    bad = {"FOLIOT_PORT": "many", "FOLIOT_MASTER_KEY": PASSWORD}
    assert [line.split()[1] for line in findings(sqlite | bad, "problem", 1)] == sorted(bad)
    said = warnings(sqlite | {"FOLIOT_RETENTION_DAY": "1", "FOLIOT_URL": "", "FOLIOT_TOKEN": ""})
    assert re.findall(r"Did you mean (\w+)", said) == ["FOLIOT_RETENTION_DAYS"]
    open_egress = {"FOLIOT_HANDLER_EGRESS": "open", "FOLIOT_ENV": "production"}
    assert "development only" in problem(sqlite | open_egress)
    (tmp_path / "flow.yaml").write_text("id: typo\nsteps: {ship: {depends_on: shp}}")
    assert "flow.yaml" in problem(sqlite | {"FOLIOT_WORKFLOWS": str(tmp_path / "flow.yaml")})
    assert "not a folder" in problem(sqlite | {"FOLIOT_INSTANCE_DIR": f"{tmp_path}/flow.yaml/in"})
    assert "no folder" in problem(sqlite | {"FOLIOT_DATABASE_URL": f"sqlite:///{tmp_path}/no/db"})


def test_a_files_warnings_are_listed(sqlite, tmp_path):
    never = "{depends_on: a, when: {path: steps.a.status, eq: succeeded}}"
    (tmp_path / "flow.yaml").write_text(f"id: flow\nsteps:\n  a:\n  b: {never}")
    assert "succeeded" in warnings(sqlite | {"FOLIOT_WORKFLOWS": str(tmp_path / "flow.yaml")})


@pytest.mark.parametrize("page", [0, 30])
def test_a_damaged_file(filled_sqlite, page):
    overwrite_page(sqlite_file(filled_sqlite), page)
    assert "foliot.db" in problem(filled_sqlite)


def test_postgres_that_is_absent_read_only_or_unsafe(postgres, cluster):
    said = warnings(postgres | {"FOLIOT_WORKERS": "20"})
    assert "fsync is off" in said
    assert "may open 160 connections" in said
    read_only = f"{postgres['FOLIOT_DATABASE_URL']}?options=-cdefault_transaction_read_only%3Don"
    assert "read-only" in problem(postgres | {"FOLIOT_DATABASE_URL": read_only})
    assert "does not exist" in problem(postgres | {"FOLIOT_DATABASE_URL": cluster.url("absent")})


def test_a_postgres_role_that_may_not_create_tables(postgres, cluster):
    cluster.execute("CREATE ROLE guest LOGIN")
    execute(postgres, "REVOKE CREATE ON SCHEMA public FROM PUBLIC")  # The default since 15.
    url = postgres["FOLIOT_DATABASE_URL"].replace("//foliot@", "//guest@")
    assert "may not create tables" in problem(postgres | {"FOLIOT_DATABASE_URL": url})


def test_the_sqlite_versions_with_the_wal_reset_bug(sqlite, monkeypatch):
    affected = [(3, 40, 1), (3, 44, 5), (3, 45, 7), (3, 50, 6), (3, 51, 2)]
    for version in [*affected, (3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0)]:
        monkeypatch.setattr("sqlite3.sqlite_version_info", version)
        assert ("WAL-reset" in warnings(sqlite)) == (version in affected), version


def test_files_that_others_can_read(sqlite):
    generated = sqlite | {"FOLIOT_MASTER_KEY": "", "FOLIOT_OPERATOR_TOKENS": ""}
    Local(generated).close()
    assert "chmod" not in warnings(generated)
    for file in sqlite_file(sqlite).parent.iterdir():
        file.chmod(0o644)
    named = re.findall(r"chmod 600 .*/(.*)", warnings(generated))
    assert named == ["foliot.db", "master.key", "operator.token"]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("UPDATE app SET signing_secret = 'v1.x.y'", "app.signing_secret of ['shop']"),
        ("DELETE FROM trigger_secret", "shop/hooked needs the trigger secret 'HOOK'"),
        (
            "UPDATE workflow_version SET document = replace(document, 'shared_secret', 'gone')",
            "shop/hooked needs the auth mode 'gone'",
        ),
    ],
)
def test_what_is_stored_but_cannot_be_used(filled_sqlite, sql, words):
    execute(filled_sqlite, sql)
    assert words in " ".join(findings(filled_sqlite, "problem", 1))


def test_a_broken_plugin_does_not_hide_the_rest(filled_sqlite, monkeypatch):
    def fail():
        raise StartupError("plugin 'broken' could not be loaded")

    monkeypatch.setattr("foliot.monitoring.doctor.load_plugins", fail)
    found = findings(filled_sqlite | {"FOLIOT_MASTER_KEY": OTHER_KEY}, "problem", 1)
    assert [line.split()[0] for line in found] == ["plugins", "keys"]


def test_each_handlers_address_is_judged(sqlite):
    with closing(Local(sqlite)) as local:
        local.new_app("inside", f"https://me:{PASSWORD}@inside.example/tasks?key={PASSWORD}")
        local.new_app("unknown", "https://absent.example/tasks")
    assert "set FOLIOT_HANDLER_ALLOW_CIDRS=10.1.2.3/32" in problem(sqlite)
    allowing = sqlite | {"FOLIOT_HANDLER_ALLOW_CIDRS": "10.0.0.0/8"}
    assert "unknown: https://absent.example:443 does not resolve" in warnings(allowing)
    from_settings = allowing | {"FOLIOT_HANDLER_URL": "http://127.0.0.1:9/tasks"}
    assert "default: http://127.0.0.1:9 is not allowed" in problem(from_settings)


def test_a_schedule_whose_file_has_gone_is_named_here_and_at_a_start(database, tmp_path, caplog):
    file = tmp_path / "nightly.yaml"
    environ = database | {"FOLIOT_WORKFLOWS": str(file), "FOLIOT_APP": "shop"}
    for name in ("before", "renamed"):
        file.write_text(f"id: {name}\nschedule: {{ cron: '@daily' }}\nsteps: {{ a: }}")
        with closing(Local(environ)) as local:
            local.app("shop").register({"a": None}, "registered", schedule={"cron": "@daily"})
    for told in (caplog.text, warnings(environ)):
        assert re.findall("foliot workflows delete .*", told) == [
            "foliot workflows delete before --app shop"
        ]
    with closing(Local(environ)) as local:
        local.app("shop").delete("/workflows/before").expect(204)
    assert "schedule" not in warnings(environ)
