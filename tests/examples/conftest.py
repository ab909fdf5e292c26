import pytest

from tests.sdk.hosting import new_app, real_server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with real_server(tmp_path_factory.mktemp("examples")) as server:
        yield server


@pytest.fixture
def client(server):
    return new_app(server)
