"""The kit on every built-in mode, and on modes with the faults that it is meant to catch."""

import hmac
from typing import ClassVar
from urllib.parse import urlencode

import pytest

from foliot.extensions.registry import load_plugins
from foliot.plugin import AuthMode, Refused, Reply
from foliot.plugin_kit import AuthModeTests, make_delivery

MODES = load_plugins().auth_modes
WITH_HEADER = {"secret_from": "S", "header": "X-Proof"}
FORM = "application/x-www-form-urlencoded"
TIMED = {"timestamp_header": "X-Time", "max_age_seconds": 60}


class TestSharedSecret(AuthModeTests):
    mode = MODES["shared_secret"]
    options = WITH_HEADER
    signs_body = False


class TestGitHub(AuthModeTests):
    mode = MODES["github"]


class TestStripe(AuthModeTests):
    mode = MODES["stripe"]


class TestHmac(AuthModeTests):
    mode = MODES["hmac"]
    options = WITH_HEADER


class TestHmacWithEveryOption(AuthModeTests):
    mode = MODES["hmac"]
    options = WITH_HEADER | TIMED | {"algorithm": "sha512", "encoding": "base64"}


class TestStandardWebhooks(AuthModeTests):
    mode = MODES["standard_webhooks"]


class TestSlack(AuthModeTests):
    mode = MODES["slack"]

    def handshakes(self):
        challenge = b'{"type": "url_verification", "challenge": "c"}'
        yield make_delivery(challenge), Reply.json({"challenge": "c"})
        yield make_delivery(b"ssl_check=1&token=t", content_type=FORM), Reply(b"")


class TestSlackCommand(TestSlack):
    content_type = FORM
    body = b"command=%2Fdeploy&text=staging"
    expected_reply = Reply(b"")


class TestHmacWithAPrefix(AuthModeTests):
    mode = MODES["hmac"]
    options = WITH_HEADER | {"prefix": "v1="}


class TestNone(AuthModeTests):
    mode = MODES["none"]
    options: ClassVar = {}


class TestPaddle(AuthModeTests):
    mode = MODES["paddle"]


class TestSendGrid(AuthModeTests):
    mode = MODES["sendgrid"]


class TestDiscord(AuthModeTests):
    mode = MODES["discord"]
    body = b'{"type": 2, "id": "1"}'
    expected_reply = Reply.json({"type": 5})

    def handshakes(self):
        yield make_delivery(b'{"type": 1}'), Reply.json({"type": 1})
        yield make_delivery(b'{"version": 1, "type": 0}'), Reply(b"", 204, "application/json")


class TestDiscordEvent(TestDiscord):
    body = b'{"version": 1, "type": 1, "event": {"type": "ENTITLEMENT_CREATE"}}'
    expected_reply = Reply(b"", 204, "application/json")


class TestMeta(AuthModeTests):
    mode = MODES["meta"]
    options: ClassVar = {"secret_from": "S", "verify_token_from": "T"}

    def handshakes(self):
        query = urlencode(
            {"hub.mode": "subscribe", "hub.challenge": "15", "hub.verify_token": self.secret}
        )
        yield make_delivery(b"", url=f"{self.url}?{query}", method="GET"), Reply(b"15")


class TestZoom(AuthModeTests):
    mode = MODES["zoom"]

    def handshakes(self):
        check = b'{"event": "endpoint.url_validation", "payload": {"plainToken": "t"}}'
        answer = hmac.digest(self.secret.encode(), b"t", "sha256").hex()
        yield make_delivery(check), Reply.json({"plainToken": "t", "encryptedToken": answer})


class TestJwt(AuthModeTests):
    mode = MODES["jwt"]
    options: ClassVar = {"jwks_url": "https://keys.example/", "issuer": "i", "audience": "a"}
    signs_body = False


class Flawed(AuthMode):
    name = "flawed"
    Config = MODES["github"].Config

    def __init__(self, flaw):
        self.flaw = flaw

    def sign(self, delivery, config, secrets):
        key = "fixed" if self.flaw == "ignores the secret" else secrets["secret"]
        body = b"" if self.flaw == "ignores the body" else delivery.body
        return {"x-proof": hmac.digest(key.encode(), body, "sha256").hex()}

    def proof_headers(self, config):
        return () if self.flaw == "keeps its proof" else ("x-proof",)

    def verify(self, delivery, config, secrets):
        expected = self.sign(delivery, config, secrets)["x-proof"]
        offered = delivery.headers.get("x-proof")
        if offered is None:
            if self.flaw == "proof is optional":
                return
            raise Refused("missing")
        if self.flaw == "compares text":
            matches = hmac.compare_digest(offered, expected)
        elif self.flaw == "accepts a prefix":
            matches = expected.startswith(offered)
        else:
            matches = offered == expected and self.flaw != "refuses everything"
        if not matches:
            raise Refused(f"expected {expected}" if self.flaw == "tells the answer" else "no match")


def failures(mode, **settings):
    kit = type("Kit", (AuthModeTests,), {"mode": mode, **settings})()
    failed = []
    for name in (name for name in dir(kit) if name.startswith("test_")):
        try:
            getattr(kit, name)()
        except (Exception, pytest.fail.Exception):
            failed.append(name)
    return failed


def test_a_sound_mode_has_no_failures():
    assert failures(Flawed(None)) == []


@pytest.mark.parametrize(
    ("flaw", "test"),
    [
        ("refuses everything", "test_a_signed_delivery_passes"),
        ("ignores the body", "test_a_tampered_body_is_refused"),
        ("ignores the secret", "test_a_wrong_secret_is_refused"),
        ("tells the answer", "test_a_wrong_secret_is_refused"),
        ("proof is optional", "test_missing_headers_are_refused"),
        ("compares text", "test_malformed_headers_are_refused"),
        ("accepts a prefix", "test_malformed_headers_are_refused"),
        ("keeps its proof", "test_the_proof_is_not_stored"),
    ],
)
def test_the_kit_catches_a_flaw(flaw, test):
    assert test in failures(Flawed(flaw))


def passes_every_get(self, delivery, config, secrets):
    return None if delivery.method == "GET" else Flawed.verify(self, delivery, config, secrets)


@pytest.mark.filterwarnings("ignore:Override handshakes")
@pytest.mark.parametrize(
    ("members", "test"),
    [
        (
            {"methods": ("POST", "GET"), "verify": passes_every_get},
            "test_other_methods_need_a_proof",
        ),
        ({"handshake": lambda *_: 1 / 0}, "test_an_event_is_no_handshake"),
        ({"unsigned_handshake": lambda *_: Reply(b"")}, "test_an_event_is_no_handshake"),
        (
            {"handshake": lambda _, it, *__: it.body[0] and None},
            "test_no_request_breaks_a_handshake",
        ),
        (
            {"handshake_secrets": ("secret",)},
            "test_an_unsigned_handshake_gets_no_secret_that_signs",
        ),
        ({"default_reply": Reply("text")}, "test_the_replies_can_be_sent"),
        ({"gives_claims": True}, "test_a_signed_delivery_passes"),
    ],
)
def test_the_kit_catches_a_flaw_in_handshakes_and_replies(members, test):
    assert test in failures(type("Mode", (Flawed,), members)(None))


def test_the_kit_holds_a_mode_to_the_replies_that_the_sender_wants():
    def handshakes(self):
        return [(make_delivery(b'{"type": "url_verification", "challenge": "c"}'), Reply(b"c"))]

    assert failures(MODES["slack"], handshakes=handshakes, expected_reply=Reply(b"")) == [
        "test_handshakes_are_answered",
        "test_the_replies_can_be_sent",
    ]
    with pytest.warns(UserWarning, match="Override handshakes"):
        assert failures(MODES["slack"]) == []
