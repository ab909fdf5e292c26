"""`foliot init` and `foliot dev`, with real processes."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from foliot.cli.client.api import Api
from foliot.cli.instance import running_dev
from foliot_sdk import Steps
from tests.cli.commands import PATIENCE, Commands
from tests.cli.family import descendants, living
from tests.cli.quick_start import following_the_quick_start
from tests.sdk.hosting import serving_wsgi
from tests.support.process import REPO, Process, foliot

offline = Commands()


@pytest.fixture
def starter(tmp_path, monkeypatch):
    offline("init", str(tmp_path / "my shop"))
    monkeypatch.chdir(tmp_path / "my shop")
    return Path.cwd()


def dev(folder, *options):
    # It must keep to its own database, whatever the shell has set.
    elsewhere = {"FOLIOT_DATABASE_URL": "sqlite:////no/such/folder/real.db"}
    return Process(foliot("dev", "--port", 0, *options), folder, env=elsewhere)


def edit(name, old, new):
    assert old in Path(name).read_text()
    Path(name).write_text(Path(name).read_text().replace(old, new))


@contextmanager
def logging(process, pattern):
    since = len(process.log)
    yield
    process.wait_for_log(pattern, since)


def send(cli):
    return json.loads(cli("send workflow.yaml payload.json").stdout.partition(" ")[2])["run_id"]


def addresses_found_unaided(monkeypatch):
    """Where commands would go with no FOLIOT_URL. Nothing is sent."""
    posted = []
    with monkeypatch.context() as patch:
        patch.setattr(
            "foliot.cli.develop.send._post", lambda sent: posted.append(sent.url) or (202, b"")
        )
        offline("send workflow.yaml payload.json")
    return [Api(None, None, as_json=False).url, *posted]


def test_a_send_before_dev_is_started_says_so(starter):
    refused = offline("send workflow.yaml payload.json --url https://foliot.invalid", status=1)
    assert "SIGNUP_WEBHOOK_SECRET" in refused.stderr and "foliot dev" in refused.stderr


def test_init_overwrites_nothing(starter):
    schema = Path("workflow.yaml").read_text().partition("$schema=")[2].split()[0]
    assert Path(schema).read_text() == offline("schema").stdout
    for name in ("workflow.yaml", "payload.json", "test_workflow.py"):
        Path(name).unlink()
    for name in ("handler.py", ".gitignore"):
        Path(name).write_text("mine")
    assert "already has handler.py" in offline("init .", status=1).stderr
    assert (Path("handler.py").read_text(), Path("workflow.yaml").exists()) == ("mine", False)
    Path("handler.py").unlink()
    offline("init .")
    assert Path(".gitignore").read_text() == "mine"


def test_a_sitting_with_mistakes_in_it(starter, server, monkeypatch):
    edit("workflow.yaml", "[create_account]", "[create_acount]")
    with dev(starter) as process:
        process.wait_for_log(r"(?s)Did you mean 'create_account'.*The handler is ready")
        assert (
            "another foliot dev"
            in subprocess.run(foliot("dev", "--port", 0), capture_output=True, text=True).stderr
        )

        url = process.wait_for_log(r"Address: +(\S+)")[1]
        cli = Commands(FOLIOT_URL=url)

        with logging(process, r"(?s)Serving welcome, version 1.*The handler is ready"):
            edit("workflow.yaml", "{ max_attempts: 5 }", "{ backoff: fixed, base_delay_ms: 300 }")
            edit("workflow.yaml", "[create_acount]", "[create_account]\n    dispatch: pull")
        with logging(process, r'(?s)delivery +welcome accepted.*"Welcome, customer"'):
            send(cli)
        with logging(process, r"delivery +welcome forbidden \(.*signature"):
            other = cli.using(SIGNUP_WEBHOOK_SECRET="whsec_" + "A" * 32)
            other("send workflow.yaml payload.json", status=1)

        with logging(process, "The last good version goes on"):
            Path("second.yaml").write_text("id: [")
        with logging(process, r'(?s)handler.py", line \d+.*cannot be loaded: SyntaxError'):
            edit("handler.py", "def send_welcome(", "def send_welcome((")
        edit("payload.json", "customer@", "second@")
        with logging(process, "create_account retrying .* cannot be loaded"):
            run_id = send(cli)
        with logging(process, '"Hello, second"'):
            edit("handler.py", "Welcome,", "Hello,")
            edit("handler.py", "((", "(")
        assert cli.json("runs watch --timeout 30s", run_id)["status"] == "completed"

        assert addresses_found_unaided(monkeypatch) == [url, f"{url}/signups"]
        # Its secrets are for itself alone.
        assert (
            "is not set"
            in cli(f"send workflow.yaml payload.json --url {server.url}", status=1).stderr
        )
        secrets = running_dev(Path("instance")).secrets
        assert secrets["SIGNUP_WEBHOOK_SECRET"] not in process.log
        assert Path("instance/dev.json").stat().st_mode & 0o077 == 0
        children = descendants(process.pid)
        os.killpg(process.pid, signal.SIGINT)  # As a terminal sends Ctrl-C.
        assert process.wait_for_exit() == 0
    assert not children & living().keys()
    assert not Path("instance/dev.json").exists()


def test_the_typescript_starter_holds_its_sdk(tmp_path):
    offline("init --language typescript", str(tmp_path))
    sdk = REPO / "sdk/typescript"
    for file in (sdk / "package.json", *sdk.glob("src/**/*.ts")):
        copy = tmp_path / "foliot-sdk" / file.relative_to(sdk)
        assert copy.read_bytes() == file.read_bytes() and not copy.is_symlink()
    assert not (tmp_path / "handler.py").exists()
    assert "already has" in offline("init --language typescript", str(tmp_path), status=1).stderr


SERVE = """
import os, signal, time
from wsgiref.simple_server import make_server
from handler import app

signal.signal(signal.SIGTERM, lambda *_: (time.sleep(0.1), print("Finished"), os._exit(0)))
while not os.path.exists("may-listen"):
    time.sleep(0.01)
make_server("127.0.0.1", int(os.environ["PORT"]), app).serve_forever()
"""


def test_a_command_gets_a_port_and_the_secret_and_pushes_wait_for_it(starter):
    Path("serve.py").write_text(SERVE)
    with dev(starter, "--run", f"{shlex.quote(sys.executable)} -Bu serve.py; true") as process:
        cli = Commands(FOLIOT_URL=process.wait_for_log(r"Address: +(\S+)")[1])
        run_id = send(cli)
        Path("may-listen").touch()
        run = cli.json("runs watch --timeout 30s", run_id)
        assert (run["status"], run["steps"]["create_account"]["attempts"]) == ("completed", 1)

        with logging(process, "Finished"):
            edit("handler.py", "Welcome,", "Hello,")
        with logging(process, '"Hello, customer"'):
            send(cli)
        children = descendants(process.pid)
        process.signal(signal.SIGTERM)
        assert process.wait_for_exit() == 0
    assert not children & living().keys()


def test_a_handler_that_runs_apart_finds_the_secret_in_a_file(starter, monkeypatch):
    steps = Steps()
    steps.step("create_account")(lambda task: "made elsewhere")
    with serving_wsgi(steps.wsgi()) as url, dev(starter, "--handler-url", url) as process:
        file = Path(process.wait_for_log(r"the variables in (.*)")[1])
        settings = dict(line.split("=", 1) for line in file.read_text().splitlines())
        assert file.stat().st_mode & 0o077 == 0
        monkeypatch.setenv("FOLIOT_SIGNING_SECRET", settings["FOLIOT_SIGNING_SECRET"])
        with logging(process, '"made elsewhere"'):
            send(Commands(FOLIOT_URL=settings["FOLIOT_URL"]))
        assert settings["FOLIOT_SIGNING_SECRET"] not in process.log


def test_options_that_cannot_work_are_refused(starter):
    assert "Choose one" in offline("dev --handler a:b --run true", status=2).stderr
    assert "address like" in offline("dev --handler-url 127.0.0.1:3000", status=2).stderr


def test_the_quick_start_works_as_written_and_even_kill_9_leaves_nothing(tmp_path):
    with following_the_quick_start(Path(sys.executable).parent, tmp_path) as process:
        children = descendants(process.pid)
        process.signal(signal.SIGKILL)
        process.wait_for_exit()
    give_up_at = time.monotonic() + PATIENCE
    while children & living().keys():
        assert time.monotonic() < give_up_at
    assert running_dev(tmp_path / "shop" / "instance") is None
