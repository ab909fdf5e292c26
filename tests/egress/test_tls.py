import re
import socket
import ssl
import subprocess

import gevent
import pytest

from foliot.egress.client import TimedOut, Unreachable
from tests.egress.handlers import serving
from tests.egress.patched import run_patched
from tests.support.process import REPO


@pytest.fixture
def server(certificate):
    names = []
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    context.sni_callback = lambda _, name, __: names.append(name)
    with serving(context) as server:
        server.names = names
        yield server


def post(client, server, host):
    return client.post(f"https://{host}:{server.port}", b"", {}, timeout=10, max_bytes=100)


def test_a_trusted_certificate_is_checked_by_name(client, server, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert [post(client, server, "handler.test").body for _ in range(2)] == [b"done"] * 2
    assert server.names == ["handler.test"]

    with pytest.raises(Unreachable, match=r"mismatch.* host in subjectAltName") as caught:
        post(client, server, "other.test")
    assert "mismatch" in caught.value.detail
    assert len(server.requests) == 2


def test_an_untrusted_certificate_is_refused(client, server):
    with pytest.raises(Unreachable, match=r"private CA.* SSL_CERT_FILE") as caught:
        post(client, server, "handler.test")
    assert "CERTIFICATE_VERIFY_FAILED" in caught.value.detail
    assert server.requests == []


@pytest.fixture
def private_ca(tmp_path, monkeypatch):
    """Serves with certificates from the docs' commands, checked as Python 3.13 checks them."""
    default_context = ssl.create_default_context

    def strict_context():
        context = default_context()
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    def serve(without=""):
        commands = re.search(r"(?s)```sh\n(openssl.*?)```", page)[1]
        commands = commands.replace(without, "").partition("openssl verify")[0]
        subprocess.run(["sh", "-ec", commands], cwd=tmp_path, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(tmp_path / "handler.pem", tmp_path / "handler.key")
        return serving(context)

    page = (REPO / "docs/recipes/private-cas.md").read_text()
    monkeypatch.setattr(ssl, "create_default_context", strict_context)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return serve


def test_the_documented_private_ca_is_accepted(client, private_ca):
    with private_ca() as server:
        assert post(client, server, "shop.example.com").body == b"done"


def test_a_ca_without_key_usage_is_refused_with_the_remedy(client, private_ca):
    with (
        private_ca(without="-addext keyUsage=critical,keyCertSign,cRLSign") as server,
        pytest.raises(Unreachable, match=r"key usage.* keyUsage=critical,keyCertSign"),
    ):
        post(client, server, "shop.example.com")


def test_a_handshake_that_is_interrupted_closes_its_socket(client, monkeypatch):
    begun = []

    def interrupted(sock):
        begun.append(sock)
        gevent.sleep(60)

    monkeypatch.setattr(ssl.SSLSocket, "do_handshake", interrupted)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(TimedOut):
        url = f"https://127.0.0.1:{mute.getsockname()[1]}"
        client.post(url, b"", {}, timeout=0.5, max_bytes=100)
    gevent.sleep(0)
    assert [sock.fileno() for sock in begun] == [-1]


def test_tls_under_gevent(server, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    url = f"https://handler.test:{server.port}"
    pushes = [(url, 10), (url, 10), (url + "/drip-body", 0.3), (url, 10)]
    assert run_patched(*([push] for push in pushes)) == [["done"], ["done"], ["TimedOut"], ["done"]]
    assert server.connections() == 2
