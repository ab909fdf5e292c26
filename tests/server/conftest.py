from contextlib import ExitStack

import pytest

from tests.support.process import Process, foliot, write_workflow


@pytest.fixture
def start(tmp_path):
    """Starts a command in this test's folder, and ends it with the test."""
    with ExitStack() as stack:
        yield lambda command, **options: stack.enter_context(Process(command, tmp_path, **options))


@pytest.fixture
def workflow(tmp_path):
    return write_workflow(tmp_path / "open.yaml")


@pytest.fixture(scope="module")
def shared_server(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    file = write_workflow(folder / "open.yaml")
    with Process(foliot("serve", "--port", 0, *request.module.FLAGS, file), folder) as process:
        yield process
        assert "Traceback" not in process.log


@pytest.fixture
def served(shared_server):
    """The module's server, started with its `FLAGS`, with a workflow at /open."""
    yield shared_server
    shared_server.hang_up()
