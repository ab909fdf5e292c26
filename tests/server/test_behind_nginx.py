"""Foliot behind a real reverse proxy."""

import os
import shutil
import socket
from contextlib import closing

import pytest

from tests.support.process import Process
from tests.support.raw import Wire, chunk, chunked_head, head, json_of_size, request

NGINX = shutil.which("nginx", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
pytestmark = pytest.mark.skipif(NGINX is None, reason="nginx is not installed")

LIMIT = 100_000
FLAGS = ["--max-body-bytes", LIMIT, "--body-timeout-ms", 1000]

CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr notice;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    client_max_body_size 0;
    upstream foliot { server 127.0.0.1:%(upstream)d; keepalive 4; }
    server {
        listen 127.0.0.1:%(port)d;
        location / { proxy_pass http://foliot; %(options)s }
    }
}
"""
MODES = {
    "defaults": "",
    "streaming": (
        'proxy_http_version 1.1; proxy_set_header Connection ""; proxy_request_buffering off;'
    ),
}


@pytest.fixture(scope="module", params=MODES)
def ask(request, shared_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nginx")
    upstream = shared_server.port
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    values = {"upstream": upstream, "port": port, "options": MODES[request.param]}
    (folder / "nginx.conf").write_text(CONFIG % values)

    def ask(data):
        with closing(Wire(port)) as wire:
            return wire.send(data).answer()

    with Process([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder) as nginx:
        # Its first notices come once it has bound its port.
        nginx.wait_for_log("using the .* event method")
        yield ask


def test_deliveries_are_accepted(ask):
    body = json_of_size(LIMIT)
    assert ask(request(body=body)).status == 202
    assert ask(chunked_head() + chunk(body[:5]) + chunk(body[5:]) + chunk(b"")).status == 202


def test_refusals_reach_the_sender_and_the_next_delivery_is_accepted(ask):
    large = json_of_size(40 * LIMIT)
    for sent, error in [
        (head(method="GET"), "method_not_allowed"),
        (request("/no", body=large), "forbidden"),
        (request(body=large), "payload_too_large"),
        (chunked_head() + chunk(large) + chunk(b""), "payload_too_large"),
    ]:
        assert ask(sent).json["error"] == error
        assert ask(request()).status == 202
