import pytest

from tests.bulk.jobs import Jobs


@pytest.fixture
def jobs(local, app):
    return Jobs(local, app)
