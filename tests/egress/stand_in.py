"""Pushing through a socket that the test has made."""

from contextlib import closing
from ipaddress import ip_network

from foliot.egress.client import HandlerClient
from foliot.egress.guard import Guard
from foliot_plugins.egress.public import Public


def post_through(sock, body, timeout):
    guard = Guard(Public(), [ip_network("127.0.0.1/32")])
    with closing(HandlerClient(guard, 1, connect=lambda *_: sock)) as client:
        return client.post("http://127.0.0.1:1/", body, {}, timeout=timeout, max_bytes=10**9)
