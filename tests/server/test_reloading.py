"""SIGHUP, under each way to run the server."""

import os
import select
import signal

import pytest

from tests.support.process import foliot, gunicorn, write_workflow
from tests.support.raw import PATIENCE, request

WAYS = {
    "serve": foliot("serve", "--port", 0),
    "gevent": gunicorn("-c", "python:foliot.server.config", "-k", "gevent"),
    "gevent with no configuration": gunicorn("-k", "gevent"),
}


def reload(server):
    """Returns once the worker from before has gone."""
    worker = server.workers()[-1]
    ended = os.pidfd_open(worker)
    server.signal(signal.SIGHUP)
    assert select.select([ended], [], [], PATIENCE)[0], server.log
    os.close(ended)


def statuses(server, *paths):
    found = [server.ask(request(path)).status for path in paths]
    server.hang_up()
    return found


@pytest.mark.parametrize("way", WAYS)
def test_changed_files_are_served_and_broken_ones_change_nothing(start, tmp_path, way):
    folder = tmp_path / "workflows"
    folder.mkdir()
    first = write_workflow(folder / "first.yaml", "first")
    server = start(WAYS[way], env={"FOLIOT_WORKFLOWS": str(folder)})
    assert statuses(server, "/first") == [202]

    write_workflow(first, "edited")
    write_workflow(folder / "second.yaml", "second")
    reload(server)
    assert statuses(server, "/first", "/edited", "/second") == [403, 202, 202]

    write_workflow(first, "again")
    (folder / "second.yaml").write_text("id: second\nsteps: 5\n")
    workers = server.workers()
    server.signal(signal.SIGHUP)
    server.wait_for_log("Nothing was reloaded.*second.yaml")
    assert server.workers() == workers or way == "gevent with no configuration"
    assert statuses(server, "/again", "/edited", "/second") == [403, 202, 202]
    assert server.log.count("Nothing was reloaded") == 1

    server.signal(signal.SIGTERM)
    assert server.wait_for_exit() == 0
    assert "Traceback" not in server.log
