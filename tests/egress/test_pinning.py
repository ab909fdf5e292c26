"""The client with its resolver and socket factory replaced: even a broken guard sends nothing."""

import socket
from ipaddress import ip_address, ip_network

import pytest

from foliot.egress.client import Blocked, HandlerClient, PushError, Unreachable
from foliot.egress.guard import Guard
from foliot_plugins.egress.open import Open
from foliot_plugins.egress.public import Public

EVERYWHERE = ["0.0.0.0/0", "::/0"]


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    def fail(*_, **__):
        pytest.fail("the client went round its resolver or socket factory")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    monkeypatch.setattr("foliot.egress.lookups._getaddrinfo", fail)
    monkeypatch.setattr(socket.socket, "connect", fail)


class Network:
    def __init__(self, *answers, policy=None, ranges=()):
        self.answers = list(answers)
        self.dialled = []
        guard = Guard(policy or Public(), map(ip_network, ranges))
        self.client = HandlerClient(guard, 2, resolve=self.resolve, connect=self.connect)

    def resolve(self, host, port):
        if not self.answers:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [ip_address(text) for text in self.answers.pop(0).split()]

    def connect(self, address, port, timeout):
        self.dialled.append(str(address))
        raise ConnectionRefusedError("refused by the test")

    def push(self, url="https://user:hunter2@handler.test/hunter2"):
        with pytest.raises(PushError) as caught:
            self.client.post(url, b"{}", {}, timeout=5, max_bytes=100)
        assert "hunter2" not in caught.value.detail
        return caught.value


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("address", ["127.0.0.1", "10.0.0.1", "::ffff:10.0.0.1", "fd00::1"])
def test_a_name_with_a_private_address_is_blocked(scheme, address):
    network = Network(address)
    error = network.push(f"{scheme}://handler.test")
    assert (type(error), str(error)) == (Blocked, "handler address is not allowed")
    assert "FOLIOT_HANDLER_ALLOW_CIDRS=" in error.detail
    assert network.dialled == []


@pytest.mark.parametrize("policy", [Public(), Open()])
@pytest.mark.parametrize(
    "address",
    ["169.254.169.254", "64:ff9b::a9fe:a9fe", "fe80::1", "fd00:ec2::254", "0.0.0.0", "::"],
)
def test_nothing_reopens_the_never_list(policy, address):
    network = Network(address, policy=policy, ranges=EVERYWHERE)
    assert isinstance(network.push(), Blocked)
    host = f"[{address}]" if ":" in address else address
    assert isinstance(network.push(f"http://{host}/"), Blocked)
    assert network.dialled == []


def test_an_odd_spelling_is_judged_by_what_it_resolves_to():
    network = Network("127.0.0.1")
    assert isinstance(network.push("http://2130706433/"), Blocked)
    assert network.dialled == []


def test_only_permitted_addresses_are_tried_and_in_order():
    network = Network("10.0.0.1 1.1.1.1 169.254.169.254 10.1.0.1", ranges=["10.1.0.0/16"])
    error = network.push()
    assert (type(error), str(error)) == (Unreachable, "handler unreachable")
    assert "refused by the test" in error.detail
    assert network.dialled == ["1.1.1.1", "10.1.0.1"]


def test_a_name_that_turns_private_is_blocked_from_then_on():
    network = Network("1.1.1.1", "10.0.0.1")
    assert [type(network.push()), type(network.push())] == [Unreachable, Blocked]
    assert network.dialled == ["1.1.1.1"]


def test_an_ipv6_range_does_not_open_ipv4_addresses():
    assert isinstance(Network("::ffff:127.0.0.1", ranges=["::/0"]).push(), Blocked)


def test_an_unknown_name_has_its_own_text():
    error = Network().push()
    assert (type(error), str(error)) == (Unreachable, "handler host name did not resolve")


def test_an_unusable_url_is_blocked():
    assert isinstance(Network().push("file:///hunter2"), Blocked)
