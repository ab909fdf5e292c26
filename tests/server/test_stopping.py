"""Stopping, with work in hand and without."""

import signal
import socket

import pytest

from tests.support.process import foliot, gunicorn
from tests.support.raw import head, request

# Far longer than a test waits, so that a stop which sits one of these out fails the test.
SLOW = ["--keep-alive", 600, "--graceful-timeout", 600]
WORKERS = {
    "foliot": gunicorn("-c", "python:foliot.server.config", *SLOW),
    "stock": gunicorn("-k", "gevent", *SLOW),
}


@pytest.fixture(params=WORKERS)
def server(request, start, workflow):
    env = {"FOLIOT_WORKFLOWS": str(workflow), "FOLIOT_BODY_TIMEOUT_MS": "600000"}
    process = start(WORKERS[request.param], env=env)
    yield process
    assert "Traceback" not in process.log


def begin_upload(server):
    wire = server.connect().send(head(Content_Length=2, Expect="100-continue"))
    assert wire.answer().status == 100
    return wire


def idle_connection(server):
    wire = server.connect()
    assert wire.send(request()).answer().status == 202
    return wire


def test_sigterm_closes_idle_connections_and_finishes_a_request_in_hand(server):
    idle, uploading = idle_connection(server), begin_upload(server)
    server.signal(signal.SIGTERM)
    assert idle.rest() == b""
    assert uploading.send(b"{}").answer().status == 202
    assert uploading.rest() == b""
    uploading.close()
    assert server.wait_for_exit() == 0


def test_sigint_waits_for_nothing(server):
    begin_upload(server)
    server.signal(signal.SIGINT)
    assert server.wait_for_exit() == 0


def test_a_worker_does_not_outlive_a_killed_master(server):
    begin_upload(server)
    server.signal(signal.SIGKILL)
    server.wait_for_exit()
    socket.create_server(("127.0.0.1", server.port)).close()


def test_a_connection_that_never_spoke_does_not_hold_up_a_stop(start, workflow):
    server = start(foliot("serve", "--port", 0, "--body-timeout-ms", 600_000, workflow))
    silent = server.connect()
    idle_connection(server)
    server.signal(signal.SIGTERM)
    assert silent.rest() == b""
    assert server.wait_for_exit() == 0
