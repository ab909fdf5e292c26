"""One suite for every SDK: each test runs against each, with a real server."""

from contextlib import ExitStack, closing
from functools import cache

import pytest

from tests.conformance.apps import COMMANDS, WAYS, App
from tests.support.databases import new_database
from tests.support.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conformance")
    links = {"FOLIOT_PUBLIC_URL": "https://foliot.invalid"}
    with new_database(folder) as database, Server(folder, database | links) as server:
        yield server


@pytest.fixture(scope="module")
def shared_app(server, tmp_path_factory):
    with ExitStack() as stack:

        @cache
        def shared_app(sdk, way):
            app = App(server, tmp_path_factory.mktemp("notes"), sdk, way)
            return stack.enter_context(closing(app)).launch()

        yield shared_app


@pytest.fixture(params=COMMANDS)
def sdk(request):
    return request.param


@pytest.fixture(params=WAYS)
def app(request, shared_app, sdk):
    return shared_app(sdk, request.param)


@pytest.fixture
def handler(shared_app, sdk):
    """For a test that pushes tasks itself."""
    return shared_app(sdk, "push")


@pytest.fixture
def own_app(server, tmp_path, sdk):
    """For a test that ends the process, or changes its settings. It is not launched yet."""
    with ExitStack() as stack:
        yield lambda way: stack.enter_context(closing(App(server, tmp_path, sdk, way)))
