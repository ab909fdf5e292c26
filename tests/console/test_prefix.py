"""A server under SCRIPT_NAME, as each of its users meets it."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from foliot import sdk
from foliot.settings import Settings
from tests.maintenance.commands import run
from tests.support.databases import OPERATOR_TOKEN, new_database
from tests.support.process import gunicorn
from tests.support.server import Server

PREFIX = "/tools/foliot"
OPEN = """
id: open
trigger: {type: webhook, auth: {mode: none}}
steps: {a: {dispatch: pull}}
"""


@pytest.fixture(scope="module")
def prefixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    file = folder / "open.yaml"
    file.write_text(OPEN)
    with (
        new_database(folder) as environ,
        Server(folder, environ | {"SCRIPT_NAME": f'"{PREFIX}/"'}, file) as server,
    ):
        server.file = file
        yield server
        assert "Traceback" not in server.process.log


def test_the_console(prefixed, new_console):
    run_id = prefixed.deliver(f"{PREFIX}/open", {}).expect(202)["run_id"]
    console = new_console(SimpleNamespace(url=prefixed.url + PREFIX))
    console.sign_in("workflows")
    console.link("open").click()
    expect(console.main).to_contain_text(f"{prefixed.url}{PREFIX}/open")
    console.open(f"apps/default/runs/{run_id}")
    expect(console.main).to_contain_text(run_id)
    for path in (PREFIX, f"{PREFIX}/", f"{PREFIX}/console"):
        assert prefixed.get(path).headers["Location"] == f"{PREFIX}/console/"


def test_the_sdk_and_the_terminal(prefixed, tmp_path):
    base = prefixed.url + PREFIX
    client = sdk.Client(base, OPERATOR_TOKEN, "shop")
    client.create_app("shop")
    path = client.register_workflow("open", OPEN)["triggerPath"]
    client.close()
    assert path == f"{PREFIX}/hooks/shop/open"
    prefixed.deliver(path, {}).expect(202)

    environ = {"FOLIOT_URL": base, "FOLIOT_TOKEN": OPERATOR_TOKEN, "FOLIOT_APP": "shop"}
    assert prefixed.url + path in run(environ, "workflows", "show", "open")
    assert prefixed.url + path in run(environ, "workflows", "register", prefixed.file)
    assert path in run(environ, "workflows", "list")
    (tmp_path / "event.json").write_text("{}")
    assert run(environ, "send", prefixed.file, tmp_path / "event.json").startswith("202")


def test_openapi_names_the_prefix(prefixed):
    assert prefixed.get(f"{PREFIX}/openapi.json").expect(200)["servers"] == [{"url": PREFIX}]


@pytest.mark.parametrize("path", ["/", "/health", f"{PREFIX}-2/health", f"{PREFIX}health"])
def test_an_address_outside_it_is_told_so(prefixed, path):
    assert f"begins with {PREFIX} (SCRIPT_NAME)" in prefixed.get(path).expect(404)["message"]


def test_gunicorns_own_worker(tmp_path, sqlite):
    command = gunicorn("-k", "gevent", "-e", f"SCRIPT_NAME={PREFIX}")
    with Server(tmp_path, sqlite, command=command) as server:
        server.get(f"{PREFIX}/health").expect(200)
        server.get("/health").expect(404)


def test_a_host_that_is_named_as_the_prefix_is_left_whole():
    assert Settings(public_url="https://foliot").public_origin("/foliot") == "https://foliot"
