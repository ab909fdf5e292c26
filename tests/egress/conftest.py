from contextlib import closing
from ipaddress import ip_address, ip_network

import pytest

from foliot.egress.client import HandlerClient
from foliot.egress.guard import Guard
from foliot_plugins.egress.public import Public
from tests.egress.handlers import serving


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def client():
    """Finds every name at 127.0.0.1, and keeps two idle sockets."""
    guard = Guard(Public(), [ip_network("127.0.0.1/32")])
    with closing(HandlerClient(guard, 2, resolve=lambda *_: [ip_address("127.0.0.1")])) as client:
        yield client
