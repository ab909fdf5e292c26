import socket
from itertools import chain, repeat

import pytest

from foliot.egress.client import TimedOut
from tests.egress.patched import run_patched
from tests.egress.stand_in import post_through


def test_the_deadline_covers_the_whole_push(server):
    paths = ["/hang", "/drip-headers", "/drip-body"]
    urls = [server.url + path for path in paths] + [f"http://slow-dns.test:{server.port}"]
    slow, after = run_patched([(url, 0.5) for url in urls], [(server.url, 10)])
    assert slow == ["TimedOut"] * 4
    assert after == ["done"]


def test_more_pushes_at_once_than_the_pool_keeps(server):
    burst = [(server.url + path, 20) for path in ("/", "/hints")] * 6
    assert run_patched(burst, burst) == [["done", "after the hints"] * 6] * 2
    assert server.connections() <= 12 + 8


def test_a_deadline_fires_even_if_data_is_always_ready():
    pieces = chain([b"HTTP/1.1 200 OK\r\n\r\n"], repeat(b"x"))

    class Endless(socket.socket):
        def recv(self, size):
            return next(pieces)

    ours, theirs = socket.socketpair()
    theirs.sendall(b"never read")
    with theirs, pytest.raises(TimedOut):
        post_through(Endless(fileno=ours.detach()), b"", timeout=0.01)
