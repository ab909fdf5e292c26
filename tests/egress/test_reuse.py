"""A kept connection that the handler closes under a push."""

from collections import Counter

import pytest
from fastapi import FastAPI, Request

from foliot.egress.client import TimedOut, Unreachable
from tests.sdk.hosting import serving_asgi


def post(client, url, body=b"{}", timeout=10):
    return client.post(url, body, {"webhook-id": "t1"}, timeout=timeout, max_bytes=100)


@pytest.mark.parametrize("size", [2, 1_000_000])
@pytest.mark.parametrize("path", ["/reset-if-reused", "/silent-close-if-reused"])
def test_the_push_is_sent_again_on_a_new_connection(client, either_server, path, size):
    post(client, either_server.url)
    assert post(client, either_server.url + path, bytes(size)).body == b"done"
    _, lost, again = either_server.requests
    assert (lost[1].items(), lost[2]) == (again[1].items(), again[2])
    assert either_server.connections() == 2


@pytest.mark.parametrize(("path", "sends"), [("/reset", 2), ("/cut-short", 1), ("/not-http", 1)])
def test_only_once_and_only_if_nothing_was_heard(client, server, path, sends):
    post(client, server.url)
    with pytest.raises(Unreachable):
        post(client, server.url + path)
    assert len(server.requests) == 1 + sends


def test_not_after_a_timeout(client, server):
    post(client, server.url)
    with pytest.raises(TimedOut):
        post(client, server.url + "/hang", timeout=0.1)
    assert server.connections() == 1


def test_a_fastapi_handler_that_raises_fails_no_other_push(client):
    app, calls = FastAPI(), Counter()

    @app.post("/")
    async def handle(request: Request):
        number = await request.json()
        calls[number] += 1
        return 1 // (number % 2)

    with serving_asgi(app) as url:
        statuses = [post(client, url, b"%d" % number).status for number in range(40)]
    assert statuses == [500, 200] * 20
    assert set(calls.values()) == {1}
