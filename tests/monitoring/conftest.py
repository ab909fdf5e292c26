import pytest

from tests.support.local import Local


@pytest.fixture
def plain(sqlite):
    local = Local(sqlite)
    yield local
    local.close()
