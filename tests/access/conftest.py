from contextlib import closing

import pytest

from tests.access.clerk import Clerk
from tests.access.oidc import Issuer
from tests.access.teams import Team
from tests.support.databases import new_database
from tests.support.local import Local


def with_clerk(database, clerk):
    local = Local(database | clerk.environ)
    local.services.callers.ways["clerk"].provider.clock = lambda: local.now / 1000
    return closing(local)


@pytest.fixture
def clerk():
    with Clerk() as clerk:
        yield clerk


@pytest.fixture
def fresh(tmp_path, clerk):
    """A server that has not asked Clerk anything yet."""
    with new_database(tmp_path) as database, with_clerk(database, clerk) as local:
        yield local


@pytest.fixture(scope="module")
def shared_clerk():
    with Clerk() as clerk:
        yield clerk


@pytest.fixture(scope="module")
def shared_issuer():
    with Issuer() as issuer:
        yield issuer


@pytest.fixture(scope="module")
def foliot(make_database, shared_clerk, shared_issuer):
    """One server for a module's tests, each of which keeps to workspaces of its own."""
    with (
        make_database() as database,
        with_clerk(database | shared_issuer.environ, shared_clerk) as local,
    ):
        yield local


@pytest.fixture
def team(foliot, shared_clerk):
    return Team(foliot, shared_clerk)
