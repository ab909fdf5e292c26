import gc
import os
from contextlib import ExitStack, closing

import pytest

from tests.support import postgres
from tests.support.databases import KINDS, new_database
from tests.support.handler import Handler
from tests.support.local import Local
from tests.support.server import Server


def pytest_addoption(parser):
    group = parser.getgroup("forms")
    group.addoption("--long", action="store_true", help="run the long form of every test")
    group.addoption("--kills", type=int, default=4, help="kills on each database")
    group.addoption("--seed", type=int, default=1, help="chooses the faults and their moments")
    group.addoption(
        "--seeds", type=int, default=0, help="runs of the state machine, seeded from --seed upwards"
    )


def pytest_generate_tests(metafunc):
    """`fresh_seed` is None unless --seeds asks for some."""
    if "fresh_seed" in metafunc.fixturenames:
        first, count = metafunc.config.getoption("seed"), metafunc.config.getoption("seeds")
        seeds = range(first, first + count) or [None]
        metafunc.parametrize("fresh_seed", seeds, ids=lambda seed: f"seed={seed}")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: runs only with --long")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("long"):
        items[:] = [item for item in items if not item.get_closest_marker("long")]


def pytest_collection_finish():
    # Otherwise the collector keeps visiting every module that the suite has imported.
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    # The senders' payloads are the one thing that cannot be installed.
    is_excused = report.skipped and "payloads are not" in report.longrepr[2]
    if report.skipped and os.environ.get("TESTS_MAY_NOT_SKIP") and not is_excused:
        report.outcome = "failed"
        report.longrepr = f"skipped, which TESTS_MAY_NOT_SKIP forbids: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def cluster():
    binaries = postgres.find_binaries()
    if binaries is None:
        pytest.skip(postgres.NOT_FOUND)
    cluster = postgres.Cluster(binaries)
    yield cluster
    cluster.remove()


@pytest.fixture(scope="module", params=KINDS)
def make_database(request, tmp_path_factory):
    """For each kind of database, a context manager that gives the settings of an empty one."""
    cluster = request.getfixturevalue("cluster") if request.param == "postgres" else None
    return lambda **options: new_database(tmp_path_factory.mktemp("database"), cluster, **options)


@pytest.fixture
def database(make_database, request):
    """The folders that test migrations and first starts get one with no schema."""
    is_empty = request.path.parent.name in ("end_to_end", "maintenance", "server", "store")
    with make_database(migrated=not is_empty) as environ:
        yield environ


@pytest.fixture
def sqlite(tmp_path):
    """Settings, for a test that needs SQLite or in which the kind of database plays no part."""
    with new_database(tmp_path) as environ:
        yield environ


@pytest.fixture
def local(database):
    """Foliot in this process, on a fake clock. The test answers its pushes."""
    with closing(Local(database)) as local:
        yield local


@pytest.fixture
def app(local):
    return local.new_app()


@pytest.fixture
def serve(tmp_path, database):
    """Starts real servers on this test's database."""
    with ExitStack() as stack:
        yield lambda *arguments, env=None, **options: stack.enter_context(
            Server(tmp_path, database | (env or {}), *arguments, **options)
        )


@pytest.fixture
def handler():
    with Handler() as handler:
        yield handler
