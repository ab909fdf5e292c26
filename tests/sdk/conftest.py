import pytest

from tests.sdk.hosting import new_app, real_server


@pytest.fixture(scope="session")
def sdk_server(tmp_path_factory):
    with real_server(tmp_path_factory.mktemp("sdk")) as server:
        yield server


@pytest.fixture
def client(sdk_server):
    return new_app(sdk_server)
