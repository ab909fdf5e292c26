"""The kit on every built-in mode, and on modes with the faults that it is meant to catch."""

import hmac

import pytest

from foliot.extensions.registry import load_plugins
from foliot.plugin import AuthMode, Refused
from foliot.plugin_kit import AuthModeTests

MODES = load_plugins().auth_modes
WITH_HEADER = {"secret_from": "S", "header": "X-Proof"}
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


class TestSlackCommand(TestSlack):
    content_type = "application/x-www-form-urlencoded"
    body = b"command=%2Fdeploy&text=staging"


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


def failures(mode, options=AuthModeTests.options):
    kit = type("Kit", (AuthModeTests,), {"mode": mode, "options": options})()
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


def test_the_mode_that_checks_nothing_only_passes_the_signed_delivery():
    failed = failures(MODES["none"], {})
    assert "test_a_signed_delivery_passes" not in failed
    assert len(failed) == 5
