"""Foliot's parser beside gunicorn's, on seeded mutations of requests.

Where both accept, the application must get the same environment and body, and the next request must
begin at the same byte. Foliot accepts nothing that gunicorn refuses, and refuses more only in the
ways that are named here.
"""

import random
import re
from collections import Counter
from types import SimpleNamespace

import pytest
from gunicorn.config import Config
from gunicorn.http import message, wsgi
from gunicorn.http.errors import ParseException
from gunicorn.http.unreader import IterUnreader

from foliot.server.connections import environment
from foliot.server.connections.request import Request
from foliot.server.connections.trust import trust_in
from foliot.web.wire import Refusal
from tests.support.raw import chunk, chunked_head, head, request

PEER, LOCAL = ("127.0.0.1", 5000), ("127.0.0.1", 80)
NEXT = head("/next", method="GET")
CHUNKS = chunk(b"ab\n", b";a=b") + chunk(b"0123456789\r\n", b';q="x y"') + b"0\r\nX-Sum: 1\r\n\r\n"
SEEDS = [
    request("/a%20b/%C3%A9?x=1&y#z", b"{}\r\n\r\n"),
    request(X_Forwarded_Proto="https", X_Forwarded_For="192.0.2.1", Cookie="a=\xe9"),
    request("http://foliot.test:80/in?a", version="1.0", Connection="keep-alive"),
    request(Connection="Upgrade", Upgrade="h2c"),
    head("*", method="OPTIONS"),
    head("//a", method="GET", Accept="a", accept="b", Empty=""),
    chunked_head() + CHUNKS,
    chunked_head(Connection="Upgrade", Upgrade="h2c") + chunk(b"{}") + chunk(b""),
]
BITS = [bytes([byte]) for byte in b'\r\n \t:;,="\\_-+/?#%@[*012aAx\x00\x0b\x7f\x85\xa0\xff']
BITS += [b"\r\n", b"\r\n ", b"\r\n\r\n", b"0x", b"chunked", b"9" * 20]
LINES = [
    *(b"Content-Length: " + value for value in (b"2", b"0", b"+2", b"2, 2", b"02", b"", b"\xb2")),
    *(
        b"Transfer-Encoding: " + value
        for value in (b"chunked", b"Chunked ", b"identity", b"gzip, chunked", b"chunked,", b"")
    ),
    *(b"Transfer_Encoding: chunked", b"Content_Length: 1", b"Content-Length : 2", b"Host: b"),
    *(b"Content-Type: a/b", b"X-Forwarded-Ssl: off", b"X-Forwarded-Ssl: on", b"SCRIPT_NAME: /"),
    *(b"Connection: close", b"Proxy-Connection: close", b"Authorization: x", b" folded"),
]

# Each is a pattern for requests that gunicorn accepts, and that Foliot may refuse. All but
# the transfer codings, which nothing would decode, are rules of httptools.
STRICTER = {
    "a method that httptools does not know": rb"\A(?!(GET|POST|OPTIONS|PUT) )",
    "a version after HTTP/1.1": rb"\A\S+ \S+ HTTP/1\.[2-9]",
    "a URL with a faulty scheme or host": (rb"\A\S+ (?!/|\* |[A-Za-z]+://[A-Za-z0-9.:-]*[/? ])"),
    "a transfer coding beside chunked": rb"(?i)\nTransfer-Encoding:[ \t]*(gzip|identity)",
    "a tab after a length or a coding": rb"(?i)\n(Content-Length|Transfer-Encoding): *\S+ *\t",
    "a length beyond 64 bits": rb"\n(Content-Length: *)?\d{17}",
    "white space in a chunk's size line": rb'\r\n[0-9A-Fa-f]+(;?[^\s":]|;|"[^"]*")*[ \t].*\r\n',
}


def mutate(rng, data):
    for _ in range(rng.choice((1, 1, 2, 3))):
        at = rng.randrange(len(data))
        match rng.randrange(4):
            case 0:
                data = data[:at] + rng.choice(BITS) + data[at:]
            case 1:
                data = data[:at] + rng.choice(BITS) + data[at + 1 :]
            case 2:
                data = data[:at] + data[at + 1 :]
            case 3:
                lines = data.split(b"\r\n")
                lines.insert(rng.randint(1, len(lines)), rng.choice(LINES))
                data = b"\r\n".join(lines)
    return data.lstrip(b"\r\n")  # As the connection does, before it calls the parser.


class Packets:
    """Stands in for a connection's channel."""

    def __init__(self, data, size):
        self.buffer, self.rest, self._size = bytearray(), data, size

    def receive(self, expected=0):
        if not self.rest:
            raise ConnectionAbortedError
        self.buffer += self.rest[: self._size]
        self.rest = self.rest[self._size :]


class GunicornsRequest(message.Request):
    _policy_expect_continue = False


def plain(environ):
    objects = ("wsgi.input", "wsgi.errors", "wsgi.early_hints", "wsgi.multithread")
    return {key: None if key in objects else value for key, value in environ.items()}


def by_foliot(data, cfg, packet=8192, peer=PEER, local=LOCAL):
    """None for a refusal."""
    channel = Packets(data, packet)
    try:
        parsed = Request(channel, peer, trust_in(peer[0] if peer else None, cfg))
        body = parsed.body.read()
    except (Refusal, ConnectionAbortedError):
        return None
    connection = environment.of_connection(environment.of_listener(cfg, local), None, peer)
    try:
        environ = environment.of_request(connection, parsed, SimpleNamespace(send_early_hints=0))
    except ValueError:
        return None
    return plain(environ), body, bytes(channel.buffer) + channel.rest


def by_gunicorn(data, cfg, peer=PEER, local=LOCAL):
    source = IterUnreader([data])
    try:
        parsed = GunicornsRequest(cfg, source, peer)
        declared = getattr(parsed.body.reader, "length", 0)
        body = parsed.body.read()
        _, environ = wsgi.create(parsed, None, peer, local, cfg)
    except (ParseException, OSError):
        return None
    return (plain(environ), body, source.read()) if len(body) >= declared else None


def configured(**settings):
    cfg = Config()
    for name, value in {"http_parser": "python", **settings}.items():
        cfg.set(name, value)
    return cfg


@pytest.mark.parametrize("count", [6000, pytest.param(60_000, marks=pytest.mark.long)])
def test_every_difference_from_gunicorn_is_a_known_one(count):
    rng, cfg, seen, unexplained = random.Random(count), configured(), Counter(), []
    for _ in range(count):
        data = mutate(rng, rng.choice(SEEDS)) + NEXT
        ours, theirs = by_foliot(data, cfg), by_gunicorn(data, cfg)
        assert by_foliot(data, cfg, packet=rng.randint(1, 40)) == ours, data
        if (ours is None) == (theirs is None):
            assert ours == theirs, data
            seen["accepted" if ours else "refused"] += 1
        elif ours or not any(re.search(known, data) for known in STRICTER.values()):
            unexplained.append((bool(ours), data))
    assert unexplained == []
    assert min(seen["accepted"], seen["refused"]) > count / 4


@pytest.mark.parametrize("header_map", ["drop", "refuse", "dangerous"])
@pytest.mark.parametrize("forwarder_headers", ["", "SCRIPT_NAME", "*"])
@pytest.mark.parametrize("allowed", ["127.0.0.1", "192.0.2.0/24", "*"])
def test_a_peer_is_trusted_as_gunicorns_settings_say(header_map, forwarder_headers, allowed):
    cfg = configured(
        header_map=header_map,
        forwarder_headers=forwarder_headers,
        forwarded_allow_ips=allowed,
        secure_scheme_headers={"X-FORWARDED-PROTO": "https", "X-TLS": "1"},
    )
    ends = [(PEER, LOCAL), (("192.0.2.7", 1), LOCAL), (("::1", 1, 0, 0), LOCAL), ("", "/a.sock")]
    for lines in (
        b"X-Tls: 1",
        b"X-Tls: 1\r\nX-Forwarded-Proto: http",
        b"SCRIPT_NAME: /a",
        b"SCRIPT_NAME: /b",
        b"X-Real-Ip: 1\r\nX_Real_Ip: 2",
        b"Content_Length: 1",
    ):
        for host in (None, "a", "a:81"):
            data = head("/a/b", Host=host)[:-2] + lines + b"\r\n\r\n"
            for peer, local in ends:
                ours = by_foliot(data, cfg, peer=peer, local=local)
                assert ours == by_gunicorn(data, cfg, peer, local), (data, peer)


@pytest.mark.parametrize("packet", [1, 5, 8192])
@pytest.mark.parametrize(
    "sent", [request(body=b"ab\n0123456789\r\n"), chunked_head() + CHUNKS], ids=["length", "chunks"]
)
def test_a_body_can_be_read_in_every_way_that_wsgi_allows(sent, packet):
    def body():
        return Request(Packets(sent + NEXT, packet), PEER, trust_in(None, Config())).body

    assert list(body()) == body().readlines() == [b"ab\n", b"0123456789\r\n"]
    mixed = body()
    assert [mixed.read(0), mixed.readline(1), mixed.read(4)] == [b"", b"a", b"b\n01"]
    assert [mixed.readline(), mixed.read(-1), mixed.read(1)] == [b"23456789\r\n", b"", b""]
    assert mixed.has_arrived()


def test_a_broken_body_stays_broken():
    sent = chunked_head() + b"2\r\n{}x\r\n0\r\n\r\n"
    body = Request(Packets(sent, 8192), PEER, trust_in(None, Config())).body
    for _ in range(2):
        with pytest.raises(Refusal):
            body.read()
    assert not body.has_arrived()
