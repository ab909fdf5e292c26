"""The `jwt` mode, with keys that a loopback server publishes."""

import json
import time
from contextlib import closing
from dataclasses import replace
from functools import partial
from ipaddress import ip_address, ip_network
from types import SimpleNamespace

import gevent
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from google.auth import crypt
from google.auth import jwt as google_jwt
from google.auth.exceptions import GoogleAuthError
from google.oauth2 import id_token

from foliot.egress.client import Answer, HandlerClient
from foliot.egress.guard import Guard
from foliot.extensions.trigger_auth import Verifier
from foliot.monitoring import doctor
from foliot.plugin import Refused, TryLater
from foliot.plugin_kit import make_delivery
from foliot.triggers.documents import Documents
from foliot_plugins.auth._keys import as_pem
from foliot_plugins.auth.jwt import Jwt
from foliot_plugins.egress.public import Public
from tests.egress.handlers import ANSWERS, serving, whole
from tests.support.local import Local
from tests.triggers.sending import document, mount, newest, write_file

KEY, OTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))
EMAIL = "pusher@project.example"
OPTIONS = {
    "jwks_url": "https://keys.example/certs",
    "issuer": "https://accounts.google.com",
    "audience": "https://foliot.example/hook",
    "claims": {"email": [EMAIL], "email_verified": True},
}


def key_set(**keys):
    as_jwk = partial(jwt.algorithms.RSAAlgorithm.to_jwk, as_dict=True)
    entries = [as_jwk(key.public_key()) | {"kid": kid} for kid, key in keys.items()]
    return json.dumps({"keys": [{"kty": "new"}, None, *entries]}).encode()


def claims(**changes):
    now = int(time.time())
    usual = {
        "iss": "accounts.google.com",
        "aud": OPTIONS["audience"],
        "iat": now,
        "exp": now + 3600,
    }
    usual |= {"email": EMAIL, "email_verified": True}
    return {name: value for name, value in (usual | changes).items() if value is not None}


def token(key=KEY, kid="a", **changes):
    """Made by Google's library."""
    return google_jwt.encode(
        crypt.RSASigner.from_string(as_pem(key), kid), claims(**changes)
    ).decode()


class Issuer:
    """Stands in for the HTTP client and the clock of the cache."""

    def __init__(self):
        self.now, self.fetches, self.status, self.keys = 0, 0, 200, key_set(a=KEY)
        self.documents = Documents(Guard(Public(), []), self, lambda: self.now)

    def get(self, url, **_):
        self.fetches += 1
        gevent.sleep(0)
        return Answer(self.status, self.keys, False, None)

    def verify(self, text):
        delivery = make_delivery(headers={"Authorization": f"Bearer {text}"})
        fetch = partial(self.documents.fetch, trusted=False)
        return Verifier(Jwt(), OPTIONS, []).verify(replace(delivery, fetch=fetch))


@pytest.fixture
def issuer():
    return Issuer()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, None),
        ({"iss": "https://accounts.google.com"}, None),
        ({"iss": "https://other.example"}, "another issuer"),
        ({"aud": "https://other.example"}, "another audience"),
        ({"exp": int(time.time()) - 100}, "expired"),
        ({"exp": None}, "when it expires"),
        ({"key": OTHER_KEY}, "does not match"),
        ({"kid": "unknown"}, "not among"),
    ],
)
def test_googles_library_agrees(issuer, changes, words):
    text = token(**changes)
    public = KEY.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    served = SimpleNamespace(status=200, data=json.dumps({"a": public.decode()}).encode())
    theirs = partial(
        id_token.verify_oauth2_token, text, lambda *_, **__: served, OPTIONS["audience"]
    )
    if words is None:
        assert issuer.verify(text) == theirs()
        return
    with pytest.raises(Refused, match=words):
        issuer.verify(text)
    with pytest.raises(GoogleAuthError):
        theirs()


def test_other_accounts_and_tokens_without_a_private_key_are_refused(issuer):
    for text, words in [
        (token(email="other@project.example"), "'email'"),
        (token(email_verified=None), "'email_verified'"),
        (token(nbf=int(time.time()) + 600), "not valid yet"),
        (jwt.encode(claims(), None, "none"), "private key"),
        (jwt.encode(claims(), issuer.keys.hex(), "HS256", {"kid": "a"}), "private key"),
    ]:
        with pytest.raises(Refused, match=words):
            issuer.verify(text)


def test_deliveries_share_one_fetch_and_a_new_key_is_found_soon(issuer):
    gevent.joinall([gevent.spawn(issuer.verify, token()) for _ in range(3)], raise_error=True)
    issuer.keys, rotated = key_set(b=OTHER_KEY), token(OTHER_KEY, "b")
    with pytest.raises(Refused, match="not among"):
        issuer.verify(rotated)
    assert issuer.fetches == 1
    issuer.now = 11
    assert issuer.verify(rotated)["email"] == EMAIL
    assert issuer.fetches == 2


def test_old_keys_outlast_an_outage_for_an_hour(issuer):
    text = token()
    issuer.verify(text)
    issuer.status, issuer.now = 500, 3000
    assert [issuer.verify(text)["email"] for _ in range(3)] == [EMAIL] * 3
    assert issuer.fetches == 2
    issuer.now = 3601
    with pytest.raises(TryLater, match="answered 500"):
        issuer.verify(text)


def test_a_name_that_leads_to_a_private_address_is_not_connected_to():
    guard, opened = Guard(Public(), [ip_network("192.168.0.0/16")]), []
    client = HandlerClient(
        guard, 0, resolve=lambda *_: [ip_address("10.0.0.1")], connect=lambda *to: opened.append(to)
    )
    with pytest.raises(TryLater, match="not allowed"):
        Documents(guard, client).fetch(OPTIONS["jwks_url"], trusted=True)
    assert opened == []


def test_through_a_server_only_an_operator_may_name_a_listed_private_address(sqlite, monkeypatch):
    monkeypatch.setitem(ANSWERS, "/certs", whole(key_set(a=KEY)))
    environ = sqlite | {"FOLIOT_HANDLER_ALLOW_CIDRS": "127.0.0.1/32"}
    with serving() as keys, closing(Local(environ)) as local:
        app, proof = local.new_app(), {"Authorization": f"Bearer {token()}"}
        auth = OPTIONS | {"mode": "jwt", "jwks_url": f"{keys.url}/certs"}
        mount(app.using(app.key), auth=auth)({}, proof).expect(503)
        assert (keys.requests, newest(app)["reason"][-20:]) == ([], "must be an https URL")
        send = mount(app, auth=auth, params_map={"sender": "claims.email"})
        assert app.run(send({}, proof).expect(202)["run_id"])["params"] == {"sender": EMAIL}
        assert "authorization" not in newest(app)["headers"]
        anyone = document(auth=auth | {"claims": {}})
        assert "any Google account" in app.put("/workflows/flow", anyone).expect(400)["message"]


@pytest.mark.parametrize(
    ("url", "by_operator", "words"),
    [
        ("https://keys.example/certs", False, None),
        ("http://keys.example/certs", False, "must be an https URL"),
        ("http://127.0.0.1:1/certs", True, None),
        ("https://127.0.0.1:1/certs", False, "must be a public address"),
        ("https://127.0.0.2:1/certs", True, "FOLIOT_HANDLER_ALLOW_CIDRS"),
    ],
)
def test_registering_warns_of_keys_that_will_not_be_fetched(sqlite, url, by_operator, words):
    file = document(auth=OPTIONS | {"mode": "jwt", "jwks_url": url})
    with closing(Local(sqlite | {"FOLIOT_HANDLER_ALLOW_CIDRS": "127.0.0.1/32"})) as local:
        app = local.new_app()
        author = app if by_operator else app.using(app.key)
        deployment = {"files": [json.dumps(file)], "dryRun": True}
        [previewed] = author.put("/workflows", deployment).expect(200)["items"]
        warnings = author.put("/workflows/flow", file).expect(201)["warnings"]
        assert [words in each and "503" in each for each in warnings] == [True] * bool(words)
        assert previewed["warnings"] == warnings
        # The same content makes no new version, so its author stays the one who counts.
        assert app.put("/workflows/flow", file).expect(200)["warnings"] == warnings


def test_a_start_and_the_doctor_warn_of_them_too(sqlite, tmp_path, monkeypatch, caplog):
    auth = OPTIONS | {"mode": "jwt", "jwks_url": "https://127.0.0.1:1/certs"}
    environ = sqlite | {"FOLIOT_WORKFLOWS": str(write_file(tmp_path, auth=auth))}
    Local(environ).close()
    assert "trigger/auth/jwks_url" in caplog.text
    for name, value in environ.items():
        monkeypatch.setenv(name, value)
    assert [each.level for _, each in doctor.examine() if "jwks_url" in each.text] == ["warning"]


@pytest.mark.parametrize("blank", [None, "", [], [EMAIL, None]])
def test_a_claim_that_is_left_blank_is_refused_and_not_taken_for_one_that_is_absent(app, blank):
    auth = OPTIONS | {"mode": "jwt", "claims": {"email": blank}}
    message = app.put("/workflows/flow", document(auth=auth)).expect(400)["message"]
    assert "claims" in message and "must give 'email' a value" in message
