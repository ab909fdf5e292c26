from itertools import chain, repeat
from types import SimpleNamespace

import gevent
import pytest

from foliot.egress.wire import Exchange
from tests.egress.patched import run_patched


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
    pieces = chain([b"HTTP/1.1 200 OK\r\n\r\n"], repeat(b"x", 5_000_000), [b""])
    sock = SimpleNamespace(
        sendall=len, gettimeout=float, settimeout=float, recv=lambda _: next(pieces)
    )
    with pytest.raises(gevent.Timeout), gevent.Timeout(0.01):
        Exchange(10_000_000).run(sock, b"", b"")
