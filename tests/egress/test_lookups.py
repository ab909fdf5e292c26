import socket
import threading
from ipaddress import ip_address

import gevent
import pytest

from foliot.egress import lookups
from foliot.egress.lookups import resolve_name

FOUND = [ip_address("127.0.0.1")]


@pytest.fixture
def names(monkeypatch):
    """Those that were looked up, and the event that the slow ones wait for."""
    asked, answered = [], threading.Event()

    def getaddrinfo(host, port, type):
        asked.append(host)
        if host == "absent.test":
            raise socket.gaierror(socket.EAI_NONAME, "Name not known")
        if host.startswith("slow"):
            answered.wait(20)
        return [(socket.AF_INET, type, 6, "", ("127.0.0.1", port))] * 2

    monkeypatch.setattr(lookups, "_getaddrinfo", getaddrinfo)
    yield asked, answered
    answered.set()


def test_slow_names_take_one_thread_each_and_delay_no_other(names):
    asked, answered = names
    slow = [gevent.spawn(resolve_name, f"slow-{n % 12}.test", 443) for n in range(300)]
    gevent.sleep(0)
    slow.pop(0).kill()
    assert resolve_name("quick.test", 443) == FOUND
    assert not any(push.ready() for push in slow)
    answered.set()
    assert [push.get() for push in slow] == [FOUND] * 299
    assert len(asked) == 13


def test_no_answer_is_remembered(names):
    for _ in range(2):
        assert resolve_name("quick.test", 443) == FOUND
        with pytest.raises(OSError, match="Name not known"):
            resolve_name("absent.test", 443)
    assert names[0] == ["quick.test", "absent.test"] * 2
