import pytest

from tests.api.bulk.jobs import Jobs


@pytest.fixture
def jobs(local, app):
    return Jobs(local, app)
