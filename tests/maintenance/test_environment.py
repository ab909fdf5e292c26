"""Settings and secrets as orchestrators and env files deliver them."""

from pathlib import Path

import pytest

from foliot.cli.client.exits import Exit
from foliot.errors import StartupError
from foliot.settings import Settings
from tests.maintenance.commands import PASSWORD, refusal, run
from tests.support.databases import MASTER_KEY, OPERATOR_TOKEN
from tests.support.server import Server

PLAIN = {
    "FOLIOT_PORT": "9000",
    "FOLIOT_HOST": "127.0.0.2",
    "FOLIOT_ENV": "production",
    "FOLIOT_INSTANCE_DIR": "/var/lib/foliot",
    "FOLIOT_WORKFLOWS": "a.yaml,b.yaml",
    "FOLIOT_MASTER_KEY": MASTER_KEY,
    "FOLIOT_OPERATOR_TOKENS": f"ops:{OPERATOR_TOKEN}",
    "FOLIOT_DATABASE_URL": "postgresql://foliot@127.0.0.1/foliot",
    "FOLIOT_PUBLIC_URL": "",
}
SIGNED = """
id: signed
trigger: {type: webhook, auth: {mode: shared_secret, header: X-Token, secret_from: HOOK}}
steps: {a: {dispatch: pull}}
"""


@pytest.fixture
def signed(sqlite, tmp_path):
    (tmp_path / "signed.yaml").write_text(SIGNED)
    return sqlite | {"FOLIOT_WORKFLOWS": str(tmp_path / "signed.yaml")}


@pytest.mark.parametrize("form", ['"{}"', "'{}'", "{}\r", "{}\n", "\ufeff{}", '\ufeff"{}"\r\n'])
def test_what_is_around_a_value_is_no_part_of_it(form):
    wrapped = {name: form.format(value) for name, value in PLAIN.items()}
    assert Settings.from_environ(wrapped) == Settings.from_environ(PLAIN)


@pytest.mark.parametrize("link", ["tcp://10.0.0.7:80", "udp://10.0.0.7:53", "tcp://[fd00::7]:80"])
def test_a_service_link_is_no_setting(sqlite, link):
    assert Settings.from_environ({"FOLIOT_PORT": link}).port == 8080
    links = {"FOLIOT_PORT": link, "FOLIOT_PORT_80_TCP": link, "FOLIOT_SERVICE_HOST": "10.0.0.7"}
    assert "FOLIOT_PORT" not in run(sqlite | links, "doctor")
    assert "error" not in run(sqlite | links, "migrate").lower()


def test_quotes_that_are_in_use_stay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path('"data"').mkdir()
    token = f'"{OPERATOR_TOKEN}"'
    given = {"FOLIOT_INSTANCE_DIR": '"data"', "FOLIOT_OPERATOR_TOKENS": f"ops:{token}"}
    settings = Settings.from_environ(given)
    assert (settings.instance_dir, settings.operator_tokens) == (Path('"data"'), {"ops": token})


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (f"{MASTER_KEY} # from the vault", "# comment"),
        (f"{MASTER_KEY[:20]}\n{MASTER_KEY[20:]}", "line break"),
        (f"{MASTER_KEY}\\n", "written out as two characters"),
        (f"\u201c{MASTER_KEY}\u201d", "quotes"),
        ("$(MASTER_KEY)", "nothing has expanded"),
        ("${MASTER_KEY:-}", "nothing has expanded"),
    ],
)
def test_a_refusal_names_the_cause_and_not_the_value(value, cause):
    with pytest.raises(StartupError, match=f"^FOLIOT_MASTER_KEY must be .*{cause}") as refused:
        Settings.from_environ({"FOLIOT_MASTER_KEY": value})
    assert MASTER_KEY[:20] not in str(refused.value)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"FOLIOT_ENV": "production # live"}, "FOLIOT_ENV seems to end in a # comment"),
        ({"\ufeffFOLIOT_ENV": "production"}, r"name arrived as '\ufeffFOLIOT_ENV'"),
        ({"FOLIOT_ENV ": "production"}, "FOLIOT_ENV is not set, because its name"),
        ({"FOLIOT_DATABASE_URL_FILE": "/run/url"}, "Did you mean FOLIOT_DATABASE_URL?"),
        ({"PGPASSWORD": f"{PASSWORD}\r"}, "PGPASSWORD has a line break"),
        ({"HOOK": f'"{PASSWORD}"'}, "HOOK has quotes that count as part of it"),
        ({"HOOK": "${HOOK}"}, "HOOK names a variable that nothing has expanded"),
    ],
)
def test_what_is_accepted_but_looks_damaged_gets_a_warning(signed, given, words):
    assert words in run(signed | {"HOOK": PASSWORD} | given, "doctor")


def test_a_secret_whose_name_has_a_byte_order_mark(signed):
    assert r"arrived as '\ufeffHOOK'" in refusal(signed | {"\ufeffHOOK": PASSWORD}, "doctor")


def test_a_server_and_its_commands_under_dockers_env_file(signed, tmp_path):
    environ = {name: f'"{value}"' for name, value in (signed | {"HOOK": PASSWORD}).items()}
    with Server(tmp_path, environ) as server:
        server.process.wait_for_log("WARNING HOOK has quotes that count as part of it")
        server.deliver("/signed", {}, {"X-Token": environ["HOOK"]}).expect(202)
        assert PASSWORD not in server.process.log
        client = {"FOLIOT_URL": f'"{server.url}"\r', "FOLIOT_APP": "'default'"}
        client["FOLIOT_TOKEN"] = f"\ufeff{OPERATOR_TOKEN}\r"
        assert "/signed" in run(client, "workflows", "list")
        assert "default" in run(client, "apps", "show")
        said = run(
            client | {"FOLIOT_TOKEN": f'"{OPERATOR_TOKEN}"'},
            "apps",
            "list",
            status=Exit.NOT_ALLOWED,
        )
        assert "FOLIOT_TOKEN, which has quotes" in said
