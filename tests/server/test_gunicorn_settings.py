"""gunicorn's settings and hooks, and WSGI middleware, under Foliot's worker."""

import socket

import pytest

from tests.support.process import Process, gunicorn, write_workflow
from tests.support.raw import PATIENCE, chunk, chunked_head, head, request

CONFIGURATION = """
from foliot.server.config import *

accesslog = "-"
access_log_format = 'access %(h)s "%(r)s" %(s)s %(B)s %({x-note}i)s %({content-type}o)s %(D)s'

def pre_request(worker, req):
    if req.path == "/bad-hook":
        raise KeyError("in the hook")
    req.headers.append(("X-NOTE", f"{req.method}-{req.query}"))

def post_request(worker, req, environ, resp):
    print("after", req.uri, environ.get("HTTP_X_NOTE"), resp and resp.status_code, flush=True)
"""

MIDDLEWARE = r"""
import io
import wsgi

def pieces(fail):
    yield b"one"
    yield b""
    if fail:
        raise KeyError("in the middle")
    yield b"two"

def app(environ, start_response):
    match environ["PATH_INFO"]:
        case "/stream" | "/broken" as path:
            start_response("200 OK", [("Connection", "upgrade")])
            return pieces(fail=path == "/broken")
        case "/length":
            start_response("200 OK", [("Content-Length", environ["QUERY_STRING"])])
            return pieces(fail=False)
        case "/large":
            start_response("200 OK", [("Content-Length", "8000000")])
            return [bytes(8_000_000)]
        case "/forged":
            start_response("200 OK", [("X-A", "a\r\nX-B: b")])
        case "/hints":
            environ["wsgi.early_hints"]([("Link", "</a.css>; rel=preload")])
            print("a line for the error log", file=environ["wsgi.errors"], flush=True)
            start_response("204 No Content", [("Content-Length", "3")])
            return [b"one"]
        case "/open":
            body = environ["wsgi.input"].read()
            print("saw", environ["wsgi.url_scheme"], environ["SERVER_NAME"], body, flush=True)
            environ["wsgi.input"] = io.BytesIO(body)
    return wsgi.app(environ, start_response)
"""


def started(folder, *flags):
    (folder / "settings.py").write_text(CONFIGURATION)
    (folder / "middleware.py").write_text(MIDDLEWARE)
    command = [*gunicorn("-c", "settings.py", *flags)[:-1], "middleware:app"]
    env = {"FOLIOT_WORKFLOWS": str(write_workflow(folder / "open.yaml"))}
    return Process(command, folder, env=env)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")
    with started(folder, "--keep-alive", 1, "--bind", f"unix:{folder}/s") as process:
        process.socket_path = f"{folder}/s"
        yield process


def test_hooks_middleware_and_the_access_log_see_a_delivery(server):
    answer = server.ask(request("/open?a", X_Forwarded_Proto="https"))
    assert answer.status == 202
    server.wait_for_log("saw https 127.0.0.1 b'{}'")
    server.wait_for_log(
        rf'access 127.0.0.1 "POST /open\?a HTTP/1.1" 202 {len(answer.body)} POST-a '
        r"application/json \d+\nafter /open\?a POST-a 202"
    )


def test_a_unix_socket_is_served(server):
    server.wait_for_log("Foliot is listening")
    with socket.socket(socket.AF_UNIX) as sock:
        sock.settimeout(PATIENCE)
        sock.connect(server.socket_path)
        sock.sendall(request(X_Forwarded_Ssl="on"))
        assert sock.recv(1000).startswith(b"HTTP/1.1 202 Accepted\r\n")
    server.wait_for_log("saw https foliot.test")


@pytest.mark.parametrize("path", ["/bad-hook", "/forged"])
def test_a_failure_before_the_reply_is_a_500(server, path):
    answer = server.ask(request(path))
    assert (answer.status, answer.json) == (500, {"error": "internal_error"})
    server.wait_for_log(f"after {path} .* (None|0)")


def test_a_malformed_body_that_middleware_reads_is_refused(server):
    assert server.ask(chunked_head() + b"zz\r\n").json == {"error": "bad_request"}


@pytest.mark.parametrize(
    ("path", "version", "body"),
    [
        ("/stream", "1.1", chunk(b"one") + chunk(b"two") + chunk(b"")),
        ("/stream", "1.0", b"onetwo"),
        ("/broken", "1.1", chunk(b"one")),
        ("/length?4", "1.1", b"onet"),
    ],
)
def test_a_reply_in_pieces_is_framed(server, path, version, body):
    wire = server.connect().send(head(path, version=version, Connection="close"))
    assert wire.answer(has_body=False).headers.get_all("Connection") == ["close"]
    assert wire.rest() == body


def test_nothing_follows_a_reply_that_is_shorter_than_it_said(server):
    wire = server.connect().send(head("/length?50") + head("/stream"))
    assert wire.answer(has_body=False).status == 200
    assert wire.rest() == b"onetwo"


def test_a_connection_outlasts_odd_replies_and_closes_when_idle(server):
    wire = server.connect().send(head("/hints") + head("/stream", method="HEAD") + head("/large"))
    assert wire.answer().headers["Link"] == "</a.css>; rel=preload"
    empty = wire.answer()
    assert (empty.status, empty.headers["Content-Length"]) == (204, None)
    assert wire.answer().headers["Transfer-Encoding"] is None
    assert wire.answer().body == bytes(8_000_000)
    assert wire.rest() == b""
    server.wait_for_log("a line for the error log")


def test_a_worker_is_replaced_after_max_requests(tmp_path):
    with started(tmp_path, "--max-requests", 2) as server:
        wire, first = server.connect(), server.workers()
        options = [wire.send(request()).answer().headers["Connection"] for _ in range(2)]
        assert options == ["keep-alive", "close"]
        wire.close()
        # The old worker goes on accepting until its next heartbeat.
        for _ in range(10_000):
            assert server.ask(request(Connection="close")).status == 202
            server.hang_up()
            if server.workers() != first:
                return
        pytest.fail("the worker was not replaced")
