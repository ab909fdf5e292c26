from contextlib import ExitStack

import pytest

from tests.console.browser import Console, chromium
from tests.console.shop import Shop
from tests.support.databases import new_database
from tests.support.handler import Handler
from tests.support.server import Server

TRACES = {"FOLIOT_TRACE_URL": "https://traces.example/show?id={trace_id}"}


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    with (
        new_database(folder) as environ,
        Server(folder, environ | TRACES, "--workers", 1) as server,
    ):
        yield server


@pytest.fixture
def shop(server):
    with Handler() as handler:
        yield Shop(server, handler)


@pytest.fixture
def new_console(browser):
    consoles = []
    with ExitStack() as stack:

        def make(server, **options):
            consoles.append(Console(browser, server, **options))
            stack.callback(consoles[-1].context.close)
            return consoles[-1]

        yield make
    assert [fault for console in consoles for fault in console.faults] == []


@pytest.fixture
def signed_out(new_console, server):
    return new_console(server)


@pytest.fixture(scope="package")
def operators_tab(browser, server):
    console = Console(browser, server)
    console.sign_in()
    return console


@pytest.fixture
def console(operators_tab, shop):
    """One tab for most tests, since loading the page is the slow part."""
    operators_tab.faults.clear()
    operators_tab.go("settings")  # Which learns of the new app.
    operators_tab.link(shop.id).wait_for()
    yield operators_tab
    operators_tab.go("nowhere")
    assert operators_tab.faults == []
