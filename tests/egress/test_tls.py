import socket
import ssl
from datetime import UTC, datetime, timedelta

import gevent
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from foliot.egress.client import Unreachable
from tests.egress.handlers import serving
from tests.egress.patched import run_patched


@pytest.fixture
def certificate(tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=handler.test")
    now, day = datetime.now(UTC), timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("handler.test")]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    path = tmp_path / "handler.pem"
    path.write_bytes(
        signed.public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return path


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

    with pytest.raises(Unreachable, match=r"^handler unreachable$") as caught:
        post(client, server, "other.test")
    assert "mismatch" in caught.value.detail
    assert len(server.requests) == 2


def test_an_untrusted_certificate_is_refused(client, server):
    with pytest.raises(Unreachable) as caught:
        post(client, server, "handler.test")
    assert "CERTIFICATE_VERIFY_FAILED" in caught.value.detail
    assert server.requests == []


def test_a_handshake_that_is_interrupted_closes_its_socket(client, monkeypatch):
    begun = []

    def interrupted(sock):
        begun.append(sock)
        raise gevent.GreenletExit

    monkeypatch.setattr(ssl.SSLSocket, "do_handshake", interrupted)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(gevent.GreenletExit):
        url = f"https://127.0.0.1:{mute.getsockname()[1]}"
        client.post(url, b"", {}, timeout=10, max_bytes=100)
    assert [sock.fileno() for sock in begun] == [-1]


def test_tls_under_gevent(server, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    url = f"https://handler.test:{server.port}"
    pushes = [(url, 10), (url, 10), (url + "/drip-body", 0.3), (url, 10)]
    assert run_patched(*([push] for push in pushes)) == [["done"], ["done"], ["TimedOut"], ["done"]]
    assert server.connections() == 2
