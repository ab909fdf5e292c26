"""A start that cannot work ends with one message: no traceback, and no secret."""

import base64
import socket
from contextlib import closing

import pytest

from foliot.settings import Settings
from foliot.startup import prepare
from foliot.store.db.database import dialect_for
from tests.support.databases import MASTER_KEY, OPERATOR_TOKEN
from tests.support.process import Process, foliot, gunicorn

SECRET = "hunter2"
OTHER_KEY = base64.b64encode(b"another key, of thirty-two bytes").decode()
GUNICORN = gunicorn("-c", "python:foliot.server.config")

BAD_SETTINGS = [
    ("FOLIOT_DATABASE_URL", f"mysql://foliot:{SECRET}@127.0.0.1/foliot"),
    ("FOLIOT_DATABASE_URL", f"postgresql://foliot:{SECRET}%@127.0.0.1/foliot"),
    ("FOLIOT_MASTER_KEY", SECRET),
    ("FOLIOT_OPERATOR_TOKENS", f"ops:{SECRET}"),
    ("FOLIOT_OPERATOR_TOKENS", f"{SECRET}-with-no-name-before-it"),
    ("FOLIOT_READONLY_TOKENS", f"one:{SECRET * 3},two:{SECRET * 3}"),
    ("FOLIOT_NEW_MASTER_KEY", SECRET),
    ("FOLIOT_CLERK_ISSUER", "clerk.example.com"),
    ("FOLIOT_CLERK_SECRET_KEY", SECRET),
    ("FOLIOT_CLERK_PUBLISHABLE_KEY", f"sk_test_{SECRET}"),
    ("FOLIOT_CLERK_AUTHORIZED_PARTIES", "*"),
    ("FOLIOT_CLERK_WEBHOOK_SECRET", f"whsec_{SECRET}"),
    ("FOLIOT_CLERK_API_URL", f"https://me:{SECRET}@127.0.0.1/v1"),
    ("FOLIOT_PORT", "65536"),
    ("FOLIOT_WORKERS", "two"),
    ("FOLIOT_PUBLIC_URL", "example.com"),
    ("FOLIOT_APP", "My Shop"),
    ("FOLIOT_HANDLER_URL", f"ftp://shop:{SECRET}@127.0.0.1/tasks"),
    ("FOLIOT_MAX_BODY_BYTES", "1MB"),
    ("FOLIOT_BODY_TIMEOUT_MS", "0"),
    ("FOLIOT_MAX_CONCURRENT", "-1"),
    ("FOLIOT_NO_DISPATCH", "2"),
    ("FOLIOT_MAX_PUSHES", "1.5"),
    ("FOLIOT_HANDLER_EGRESS", "anywhere"),
    ("FOLIOT_HANDLER_ALLOW_CIDRS", "127.0.0.1/33"),
    ("FOLIOT_RETENTION_DAYS", "for ever"),
    ("FOLIOT_DELIVERY_RETENTION_DAYS", "7d"),
]


@pytest.fixture
def refusal(tmp_path):
    def start(env, command=None):
        command = command or foliot("serve")
        with Process(command, tmp_path, env={"FOLIOT_PORT": "0"} | env) as process:
            assert process.wait_for_exit() == 1, process.log
        assert process.log.startswith("Error: "), process.log
        assert process.log.count("Error: ") == 1, process.log
        for unwanted in ("Traceback", SECRET, MASTER_KEY, OTHER_KEY, OPERATOR_TOKEN):
            assert unwanted not in process.log
        return process.log

    return start


def start_once(environ):
    prepare(Settings.from_environ(environ), bind_hosts=[])


@pytest.mark.parametrize(("name", "value"), BAD_SETTINGS)
def test_a_bad_setting_is_named_before_anything_is_made(refusal, tmp_path, name, value):
    assert name in refusal({name: value})
    assert list(tmp_path.iterdir()) == []


def test_a_bad_setting_that_only_gunicorn_reads(refusal):
    assert "FOLIOT_LISTEN_ONLY" in refusal({"FOLIOT_LISTEN_ONLY": "perhaps"}, GUNICORN)


def test_a_host_that_is_no_address(refusal):
    assert "cannot listen on '[1::2::3]:0'" in refusal({"FOLIOT_HOST": "1::2::3"})


def test_open_egress_in_production(refusal):
    message = refusal({"FOLIOT_HANDLER_EGRESS": "open", "FOLIOT_ENV": "Production"})
    assert "FOLIOT_ENV is production" in message


def test_a_wrong_master_key(refusal, database):
    start_once(database)
    message = refusal(database | {"FOLIOT_MASTER_KEY": OTHER_KEY})
    assert "FOLIOT_MASTER_KEY is not the master key" in message


def test_a_missing_master_key_is_not_replaced_by_a_new_one(refusal, database):
    start_once(database)
    assert "FOLIOT_MASTER_KEY is" in refusal(database | {"FOLIOT_MASTER_KEY": ""})
    assert not (Settings.from_environ(database).instance_dir / "master.key").exists()


@pytest.mark.parametrize("name", ["master.key", "operator.token"])
def test_a_damaged_key_file(refusal, tmp_path, name):
    start_once({"FOLIOT_INSTANCE_DIR": str(tmp_path / "instance")})
    (tmp_path / "instance" / name).write_text(SECRET)
    assert name in refusal({})


@pytest.mark.parametrize(
    "command",
    [foliot("serve"), foliot("migrate"), GUNICORN],
    ids=["serve", "migrate", "gunicorn"],
)
def test_an_unreachable_postgres(refusal, command):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"postgresql://foliot:{SECRET}@127.0.0.1:{not_listening.getsockname()[1]}/foliot"
        message = refusal({"FOLIOT_DATABASE_URL": url, "FOLIOT_MASTER_KEY": MASTER_KEY}, command)
    assert "cannot use the Postgres database" in message
    assert "refused" in message


def test_a_postgres_database_that_was_never_created(refusal, cluster):
    message = refusal(
        {"FOLIOT_DATABASE_URL": cluster.url("absent"), "FOLIOT_MASTER_KEY": MASTER_KEY}
    )
    assert '"absent" does not exist' in message


def test_a_sqlite_file_in_a_folder_that_is_not_there(refusal):
    assert "cannot use absent/f.db" in refusal({"FOLIOT_DATABASE_URL": "sqlite:///absent/f.db"})


@pytest.mark.parametrize("folder", ["file", "file/instance"])
def test_an_unusable_instance_folder(refusal, tmp_path, folder):
    (tmp_path / "file").touch()
    assert "FOLIOT_INSTANCE_DIR" in refusal({"FOLIOT_INSTANCE_DIR": folder})


def test_a_file_that_is_not_a_database_is_left_as_it_is(refusal, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Not a database.\n" * 100)
    assert "not a database" in refusal({"FOLIOT_DATABASE_URL": f"sqlite:///{notes}"})
    assert notes.read_text() == "Not a database.\n" * 100


def test_a_schema_from_a_newer_release(refusal, database):
    start_once(database)
    with closing(dialect_for(Settings.from_environ(database)).connection(writes=False)) as db:
        db.execute_sql("UPDATE schema_migration SET name = '9999_later' WHERE name = '0001_runs'")
    assert "written by a newer Foliot (it has migration 9999_later)" in refusal(database)


SIGNED = """
id: signed
trigger: {type: webhook, auth: {mode: github, secret_from: HOOK_SECRET}}
steps: {a: }
"""


@pytest.mark.parametrize(
    ("text", "secret", "words"),
    [
        (
            "id: typo\nsteps:\n  ship:\n  bill: {depends_on: shp}",
            "",
            "(line 4). Did you mean 'ship'?",
        ),
        ("id: [unclosed", "", "Invalid workflow"),
        (SIGNED, "", "HOOK_SECRET"),
        (SIGNED, f"{SECRET}\n", "HOOK_SECRET"),
    ],
    ids=["typo", "syntax", "empty secret", "secret with a newline"],
)
def test_a_workflow_file_that_cannot_be_served(refusal, tmp_path, text, secret, words):
    (tmp_path / "flow.yaml").write_text(text)
    assert words in refusal({"FOLIOT_WORKFLOWS": "flow.yaml", "HOOK_SECRET": secret})
    assert not (tmp_path / "instance").exists()
