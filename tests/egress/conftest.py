import ssl
from contextlib import closing
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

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


@pytest.fixture(params=["http", "https"])
def either_server(request, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with serving(context if request.param == "https" else None) as server:
        server.url = f"{request.param}://handler.test:{server.port}"
        yield server
