"""Tasks that are larger than a socket's buffers, over plain HTTP and TLS."""

import random
import socket
import tracemalloc
import zlib

import gevent
import pytest
from gevent.socket import wait_write

from foliot.egress import exchange
from foliot.egress.client import TimedOut
from tests.egress.handlers import whole
from tests.egress.patched import run_patched
from tests.egress.stand_in import post_through

SIZE = 32 * 1024 * 1024
REFUSALS = ["/early", "/early-until-close", "/early-cut-short", "/early-then-idle"]


@pytest.fixture(scope="module")
def task():
    return random.Random(1).randbytes(SIZE)


def post(client, url, task, timeout=20):
    answer = client.post(url, task, {}, timeout=timeout, max_bytes=100)
    return answer.status, answer.body


def test_a_refusal_is_heard_though_the_task_was_not_read(client, either_server, task):
    for path in [*REFUSALS, "/early-then-read"]:
        assert post(client, either_server.url + path, task) == (413, b"too large"), path
    assert post(client, either_server.url, b"{}") == (200, b"done")


def test_the_same_under_gevent(either_server):
    pushes = [(either_server.url + path, 20, SIZE) for path in [*REFUSALS, "/continue-then-read"]]
    assert run_patched(pushes) == [["too large"] * len(REFUSALS) + ["done"]]


@pytest.mark.parametrize(
    ("path", "answer"), [("/continue-then-read", (200, b"done")), ("/accept-then-read", (202, b""))]
)
def test_a_handler_that_reads_gets_all_of_it_uncopied(client, either_server, task, path, answer):
    tracemalloc.start()
    try:
        assert post(client, either_server.url + path, task) == answer
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert either_server.checksums.get(timeout=20) == zlib.crc32(task)
    assert peak < SIZE / 8


def test_an_acceptance_stands_though_the_task_is_never_read(client, server, task, monkeypatch):
    monkeypatch.setattr(exchange, "_STALL_AFTER_ANSWER_SECONDS", 0.01)
    assert post(client, server.url + "/accept-then-idle", task) == (202, b"")


def test_a_handler_that_neither_reads_nor_answers_times_out(client, task):
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(TimedOut):
        post(client, f"http://127.0.0.1:{mute.getsockname()[1]}", task, timeout=0.1)


def test_other_greenlets_run_though_the_socket_is_always_ready(task):
    sent, seen = [0], []

    class Bottomless(socket.socket):
        def send(self, data):
            sent[0] += len(data)
            if sent[0] > SIZE:
                theirs.sendall(whole(b"done"))
            return len(data)

    def watch():
        while True:
            seen.append(sent[0])
            wait_write(theirs.fileno())

    ours, theirs = socket.socketpair()
    watcher = gevent.spawn(watch)
    with theirs, Bottomless(fileno=ours.detach()) as sock:
        assert post_through(sock, task, timeout=30).body == b"done"
        watcher.kill()
    assert len(set(seen)) >= 16
