import os
from itertools import count

import pytest

from tests.cli.commands import Commands
from tests.support.databases import new_database
from tests.support.server import Server

_numbers = count(1)


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith("FOLIOT_") or name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with new_database(folder, None) as environ, Server(folder, environ) as server:
        yield server


@pytest.fixture
def app(server):
    return server.new_app(f"shop-{next(_numbers)}", None)


@pytest.fixture
def cli(server, app, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Commands(FOLIOT_URL=server.url, FOLIOT_TOKEN=server.token, FOLIOT_APP=app.id)
