import socket
import tracemalloc

import pytest

from foliot.egress import pool
from foliot.egress.client import Answer, TimedOut, Unreachable, read_retry_after


def post(client, url, max_bytes=1_000_000, timeout=10):
    return client.post(url, b"{}", {"webhook-id": "t1"}, timeout=timeout, max_bytes=max_bytes)


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("/", Answer(200, b"done", False, None)),
        ("/empty", Answer(204, b"", False, None)),
        ("/gzip", Answer(200, b"done", False, None)),
        ("/bare-lf", Answer(200, b"done", False, None)),
        ("/odd-headers", Answer(200, b"done", False, None)),
        ("/padded-chunks", Answer(200, b"done", False, None)),
        ("/hints", Answer(200, b"after the hints", False, None)),
        ("/tiny-chunks", Answer(200, b"x" * 50_000, False, None)),
        ("/busy", Answer(503, b"later", False, 7)),
        ("/redirect", Answer(307, b"moved", False, None)),
        ("/bad-redirect", Answer(302, b"moved", False, None)),
    ],
)
def test_one_push_is_one_request_on_a_connection_that_is_kept(client, server, path, answer):
    assert [post(client, server.url + path, 50_000) for _ in range(2)] == [answer, answer]
    assert [request[0] for request in server.requests] == [path, path]
    assert server.connections() == 1


@pytest.mark.parametrize("path", ["/until-close", "/twice", "/then-junk", "/asks-to-close"])
def test_a_connection_is_not_kept_after_an_untidy_answer(client, server, path):
    assert [post(client, server.url + path).body for _ in range(2)] == [b"done"] * 2
    assert server.connections() == 2


def test_a_header_cannot_begin_another(client, server):
    with pytest.raises(ValueError, match="control character"):
        client.post(server.url, b"", {"a": "b\r\nc: d"}, timeout=10, max_bytes=100)
    assert server.requests == []


def test_the_request_has_nothing_from_cookies_netrc_or_proxies(
    client, server, monkeypatch, tmp_path
):
    (tmp_path / "netrc").write_text("default login a password b")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", server.url)
    for _ in range(2):
        post(client, f"http://handler.test:{server.port}?a=%2F#part")
    path, headers, body, _ = server.requests[1]
    assert (path, body) == ("/?a=%2F", b"{}")
    assert headers["Host"] == f"handler.test:{server.port}"
    assert sorted(headers) == [
        "Accept-Encoding",
        "Content-Length",
        "Host",
        "User-Agent",
        "webhook-id",
    ]


def test_credentials_in_the_url_are_basic_auth_for_that_url_only(client, server):
    post(client, f"http://user:p%40ss:@127.0.0.1:{server.port}")
    post(client, server.url)
    sent = [request[1]["Authorization"] for request in server.requests]
    assert sent == ["Basic dXNlcjpwQHNzOg==", None]


def test_the_limit_is_exact(client, server):
    assert post(client, server.url, 4) == Answer(200, b"done", False, None)
    assert post(client, server.url, 3) == Answer(200, b"don", True, None)


@pytest.mark.parametrize(
    ("path", "kept"), [("/endless", 1_000_000), ("/bomb", 1_000_000), ("/big-error", 65_536)]
)
def test_a_long_answer_is_cut_in_bounded_memory_and_spoils_no_later_one(client, server, path, kept):
    tracemalloc.start()
    try:
        answer = post(client, server.url + path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (len(answer.body), answer.truncated) == (kept, True)
    assert peak < 8_000_000
    assert post(client, server.url).body == b"done"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/reset", "handler unreachable"),
        ("/silent-close", "handler unreachable"),
        ("/cut-short", "handler unreachable"),
        ("/cut-spaced", "handler unreachable"),
        ("/two-lengths", "handler unreachable"),
        ("/cut-chunks", "handler unreachable"),
        ("/not-http", "handler unreachable"),
        ("/upgrade", "handler unreachable"),
        ("/bad-gzip", "handler's answer could not be read"),
        ("/half-gzip", "handler's answer could not be read"),
        ("/two-gzips", "handler's answer could not be read"),
        ("/endless-gzip", "handler's answer could not be read"),
        ("/endless-interim", "handler's answer could not be read"),
        ("/endless-trailer", "handler's answer could not be read"),
    ],
)
def test_a_broken_answer_is_fixed_text_and_is_not_retried(client, server, path, text):
    with pytest.raises(Unreachable) as caught:
        post(client, server.url + path, 1000)
    assert str(caught.value) == text
    assert caught.value.detail.isprintable()
    assert len(server.requests) == 1
    assert post(client, server.url).body == b"done"


def test_a_closed_port_is_unreachable(client):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        with pytest.raises(Unreachable, match=r"^handler unreachable$") as caught:
            post(client, f"http://127.0.0.1:{bound.getsockname()[1]}")
    assert "ConnectionRefusedError" in caught.value.detail


def test_with_no_time_left_nothing_is_sent(client, server):
    with pytest.raises(TimedOut):
        post(client, server.url, timeout=0)
    assert server.requests == []


def test_a_connection_that_the_handler_closed_is_replaced(client, server):
    post(client, server.url + "/then-close")
    assert server.closed.acquire(timeout=10)
    assert post(client, server.url).body == b"done"


def test_a_connection_that_was_idle_too_long_is_replaced(client, server, monkeypatch):
    monkeypatch.setattr(pool, "MAX_IDLE_SECONDS", -1)
    post(client, server.url)
    post(client, server.url)
    assert server.connections() == 2


def test_idle_sockets_are_bounded(client, server):
    kept = 2
    for number in (0, 1, 2, 3, 4, 4, 0):
        assert post(client, f"http://host{number}.test:{server.port}").body == b"done"
    assert server.connections() == 6
    assert all(server.closed.acquire(timeout=10) for _ in range(6 - kept))
    client.close()
    assert all(server.closed.acquire(timeout=10) for _ in range(kept))


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("120", 120),
        ("Thu, 01 Jan 1970 00:02:00 GMT", 20),
        ("Thu Jan  1 00:02:00 1970", 20),
        ("Thu, 01 Jan 1970 00:00:00 GMT", 0),
        pytest.param("9" * 5000, 365 * 86400, id="huge"),
        *[(junk, None) for junk in (None, "", "-1", "nan", "²", "1 Jan 99999999999 00:00 GMT")],
    ],
)
def test_retry_after(value, seconds):
    assert read_retry_after(value, now=100) == seconds
