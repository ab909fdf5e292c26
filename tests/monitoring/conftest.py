import pytest

from tests.support.databases import new_database
from tests.support.local import Local


@pytest.fixture
def on_sqlite(tmp_path):
    """Settings, for a test in which the kind of database plays no part."""
    with new_database(tmp_path) as environ:
        yield environ


@pytest.fixture
def plain(on_sqlite):
    local = Local(on_sqlite)
    yield local
    local.close()
