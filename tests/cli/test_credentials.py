"""Tokens, secrets, and how a command fails."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest
from werkzeug import Response

from foliot.cli.instance import is_local
from foliot.sdk import Client
from tests.cli.commands import TWO_STEPS
from tests.sdk.hosting import serving_wsgi


@pytest.fixture
def token_file(cli, server):
    Path("instance").mkdir()
    Path("instance/operator.token").write_text(f"{server.token}\n")
    return cli.using(FOLIOT_TOKEN="")


def test_the_instance_folders_token_is_used_on_loopback(token_file):
    assert "the token in instance" in token_file("status").stdout


def test_it_is_sent_nowhere_else(token_file, monkeypatch):
    monkeypatch.setattr(Client, "request", lambda *_, **__: pytest.fail("a request was made"))
    assert "FOLIOT_TOKEN" in token_file("status --url https://foliot.invalid", status=4).stderr


def test_what_counts_as_loopback():
    assert all(map(is_local, ["http://127.0.0.1:1", "http://localhost", "http://[::1]:1/x"]))
    others = ["http://localhost.invalid", "http://a.invalid\\@127.0.0.1", "http://[", "127.0.0.1"]
    assert not any(map(is_local, others))


def test_env_loads_into_a_shell_and_is_audited(cli, app, server):
    script = cli("apps env --rotate-key --yes").stdout
    echo = 'printf "%s\\n" "$FOLIOT_URL" "$FOLIOT_APP" "$FOLIOT_SIGNING_SECRET" "$FOLIOT_TOKEN"'
    url, app_id, secret, key = subprocess.check_output(script + echo, shell=True, text=True).split()
    actions = [entry["action"] for entry in app.using(key).items("/audit")]
    assert actions[:2] == ["api_key.rotate", "signing_secret.reveal"]
    assert (url, app_id, secret) == (server.url, app.id, app.signing_secret())
    assert "FOLIOT_TOKEN" not in cli("apps env").stdout


def test_an_app_key_needs_no_app_named(cli, app, server):
    app.register(TWO_STEPS)
    server.new_app(f"beside-{app.id}", None)
    assert "flow" in cli.using(FOLIOT_APP="", FOLIOT_TOKEN=app.key)("workflows list").stdout
    assert "--app" in cli.using(FOLIOT_APP="")("workflows list", status=2).stderr


def test_a_secret_is_never_an_argument_and_never_shown(cli, app):
    for command in ("secrets set NAME hunter2", "secrets set NAME=hunter2"):
        assert "hunter2" not in cli(command, status=2).output
    with cli.at_terminal("secrets set NAME") as terminal:
        terminal.wait_for("Value of NAME")
        terminal.type("hunter2")
        assert terminal.wait_for_exit() == 0
    assert "hunter2" not in terminal.text
    assert [secret["name"] for secret in app.items("/trigger-secrets")] == ["NAME"]


def test_each_kind_of_failure_has_its_code(cli, app, server):
    app.register(TWO_STEPS)
    Path("bad.yaml").write_text("id: bad\nsteps:\n  a: {retri: 1}\n")
    assert "Did you mean 'retry'" in cli("workflows register bad.yaml", status=1).stderr
    assert "cannot be read" in cli("workflows register none.yaml", status=1).stderr
    assert "not JSON" in cli("runs start flow --params {a:1}", status=2).stderr
    assert "cannot read" in cli("runs start flow --params @none.json", status=2).stderr
    assert "such as" in cli("runs list --created-after yesterday", status=2).stderr
    cli("workflows delete .. --yes", status=2)
    cli("workflows show", "\udcff", status=2)
    cli("status --url localhost", status=2)
    assert "FOLIOT_TOKEN" in cli.using(FOLIOT_TOKEN="wrong")("apps list", status=4).stderr
    cli.using(FOLIOT_TOKEN=app.key)("workspaces list", status=4)
    assert "\x1b" not in cli("workflows show", "\x1b[2J", status=5).stderr
    cli("runs purge --yes", app.start(), status=6)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert url in cli("apps list --url", url, status=3).stderr


@pytest.mark.parametrize(
    ("body", "status"),
    [('{"status": "ok"}', 200), ('{"items": [1]}', 200), ("[]", 200), ("", 200), ("<html>", 404)],
)
def test_a_server_that_is_not_foliot_is_named(cli, body, status):
    with serving_wsgi(Response(body, status)) as url:
        for command in ("status", "apps list", "apps env", "runs show last", "runs start flow"):
            assert url in cli(command, "--url", url, status=3).stderr


def test_ctrl_c_at_a_question(cli):
    with cli.at_terminal("apps rotate-key --reason test") as terminal:
        terminal.wait_for(r"\[y/N\]")
        terminal.interrupt()
        assert terminal.wait_for_exit() == 130


def test_help_loads_nothing_of_the_server():
    script = """
import sys
from foliot.cli import main
for command in ["", *main.list_commands(None)]:
    main([*command.split(), "--help"], standalone_mode=False)
print(*sys.modules)
"""
    *help, modules = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert "Call a running server:" in help
    server = ("flask", "gevent", "gunicorn", "marshmallow", "peewee", "werkzeug")
    server += tuple(f"foliot.{name}" for name in ("access", "api", "engine", "server", "store"))
    assert [name for name in modules.split() if name.startswith(server)] == []
