"""What the trigger endpoint hands to its receiver, and what it makes of the receiver's failures."""

import io
import socket
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from gunicorn.config import Config
from werkzeug.test import Client

from foliot.errors import Unavailable
from foliot.plugin import Reply
from foliot.server.connections.channel import Channel
from foliot.server.connections.request import Request
from foliot.server.connections.trust import trust_in
from foliot.settings import Settings
from foliot.triggers.endpoint import TriggerEndpoint
from foliot.triggers.slots import Slots
from foliot.web import wire
from tests.support.raw import head


class Receiver:
    def __init__(self, methods=("POST",)):
        self.mount = SimpleNamespace(methods=methods, share="workspace")
        self.deliveries, self.refusals = [], []

    def find(self, path):
        return self.mount if path == "/in" else None

    def fetch_for(self, mount):
        return None

    def receive(self, mount, delivery):
        self.deliveries.append(delivery)
        return Reply(b"taken", 202)

    def note_refusal(self, mount, reason):
        self.refusals.append(reason)


def client_of(receiver, **settings):
    return Client(TriggerEndpoint(receiver, Settings(**settings)))


@pytest.mark.parametrize(
    ("public_url", "origin"),
    [(None, "http://localhost"), ("https://example.com/base", "https://example.com/base")],
)
@pytest.mark.parametrize("prefix", ["", "http://localhost"])
def test_a_delivery_is_the_request_as_it_was_sent(public_url, origin, prefix):
    receiver, target = Receiver(), "/%69n?a=%C3%A9+b&empty=&next=http://x/y"
    response = client_of(receiver, public_url=public_url).post(
        target,
        data=b"\xff\x00",
        headers={"X-Event-Id": "7", "Content-Type": "text/plain"},
        environ_overrides={"RAW_URI": prefix + target},
    )
    assert (response.status_code, response.data) == (202, b"taken")
    [delivery] = receiver.deliveries
    assert delivery.url == origin + target
    assert delivery.query == {"a": "é b", "empty": "", "next": "http://x/y"}
    assert delivery.body == b"\xff\x00"
    assert dict(delivery.headers) == {
        "host": "localhost",
        "x-event-id": "7",
        "content-type": "text/plain",
        "content-length": "2",
    }


def test_a_mount_may_allow_more_methods():
    client = client_of(Receiver(methods=("GET", "POST")))
    assert client.get("/in").status_code == 202
    refused = client.put("/in")
    assert (refused.status_code, refused.headers["Allow"]) == (405, "GET, POST")
    assert client.get("/out").status_code == 405


@pytest.mark.parametrize(
    ("length", "status", "words"),
    [("11", 413, "larger than 10 bytes"), ("3", 400, "ended before"), ("-1", 400, "not a number")],
)
def test_a_refused_body_is_noted_and_frees_its_slot(length, status, words):
    receiver = Receiver()
    client = client_of(receiver, max_body_bytes=10, max_concurrent=1)
    sent = {"CONTENT_LENGTH": length, "wsgi.input": io.BytesIO(b"{}")}
    assert client.post("/in", environ_overrides=sent).status_code == status
    assert words in receiver.refusals[0]
    assert not receiver.deliveries
    assert client.post("/in").status_code == 202


def test_busy_is_noted():
    receiver = Receiver()
    client = client_of(receiver, max_concurrent=1)
    receiver.receive = lambda *_: Reply(client.post("/in").data)
    assert client.post("/in").data == b'{"error":"busy","status":"rejected"}'
    assert "--max-concurrent" in receiver.refusals[0]


@pytest.mark.parametrize("method", ["find", "receive"])
@pytest.mark.parametrize(
    ("error", "status", "body"),
    [
        (Unavailable("no database"), 503, {"error": "unavailable", "status": "rejected"}),
        (KeyError("a bug"), 500, {"error": "internal_error"}),
    ],
)
def test_a_failing_receiver_is_answered_in_json(method, error, status, body):
    def fail(*_):
        raise error

    receiver = Receiver()
    setattr(receiver, method, fail)
    client = client_of(receiver, max_concurrent=1)
    response = client.post("/in")
    assert (response.status_code, response.json) == (status, body)
    assert ("Retry-After" in response.headers) == (status == 503)
    delattr(receiver, method)
    assert client.post("/in").status_code == 202


def fill(slots, share):
    taken = 0
    while slots.take(share):
        taken += 1
    return taken


def test_a_workspace_gets_most_slots_and_others_share_the_rest():
    slots = Slots(Settings.max_concurrent)
    assert [fill(slots, share) for share in ("a", "b", "c", None)] == [224, 28, 3, 1]
    slots.give_back("a")
    assert not slots.take("a")
    assert slots.take("d")


@pytest.mark.parametrize("limit", [1, 2, 3, 8, 9, 1000])
def test_a_workspace_takes_all_slots_only_when_there_is_one(limit):
    assert 1 <= fill(Slots(limit), "a") <= max(1, limit - 1)
    assert fill(Slots(limit), None) == limit


@pytest.mark.parametrize(("body_ms", "whole_ms"), [(5000, 300_000), (200_000, 403_000)])
def test_a_body_read_past_the_whole_requests_deadline_is_late(body_ms, whole_ms):
    ours, theirs = socket.socketpair()
    with ours, theirs, closing(Channel(ours)) as channel:
        theirs.sendall(head(Content_Length=2))
        channel.deadline = time.monotonic() + 20
        request = Request(channel, "", trust_in(None, Config()))
        channel.deadline = time.monotonic()
        with pytest.raises(wire.BodyRefused) as refused:
            wire.read_body({"CONTENT_LENGTH": "2", "wsgi.input": request.body}, 10, body_ms)
    assert refused.value.reply == Reply.json(
        {"error": "request_timeout", "headers_timeout_ms": body_ms, "request_timeout_ms": whole_ms},
        408,
    )


@pytest.mark.parametrize("public_url", ["https://example.com", "https://example.com/foliot", None])
def test_a_signed_url_has_the_prefix_once(public_url):
    receiver = Receiver()
    client_of(receiver, public_url=public_url).post(
        "/in", "https://example.com/foliot", environ_overrides={"RAW_URI": "/foliot/in?a=1"}
    )
    assert receiver.deliveries[0].url == "https://example.com/foliot/in?a=1"
