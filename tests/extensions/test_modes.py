import base64
import hmac
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foliot.extensions.registry import load_plugins
from foliot.extensions.trigger_auth import Verifier, secret_problem
from foliot.plugin import Refused, Reply
from foliot.plugin_kit import make_delivery

MODES = load_plugins().auth_modes
SECRET = "whsec_dGhlIHNlY3JldCBvZiB0aGUgc2VuZGVy"
NOW = datetime(2030, 1, 1, tzinfo=UTC)
FORM = "application/x-www-form-urlencoded; charset=utf-8"
OPTIONS = {
    "shared_secret": {"header": "X-Proof"},
    "github": {},
    "stripe": {},
    "hmac": {"header": "X-Proof", "timestamp_header": "X-Time", "max_age_seconds": 300},
    "standard_webhooks": {},
    "slack": {},
}


def verifier(mode, secret=SECRET, **options):
    options = {"secret_from": "S", **OPTIONS[mode], **options}
    return Verifier(MODES[mode], options, [{"secret": secret}])


def signed(mode, body=b"{}", age=0):
    return verifier(mode).sign(make_delivery(body, received_at=NOW - timedelta(seconds=age)))


def refusal(verifier, headers):
    try:
        verifier.verify(make_delivery(b"{}", headers, received_at=NOW))
    except Refused as refused:
        return str(refused)
    return None


@pytest.mark.parametrize("mode", OPTIONS)
def test_the_reason_says_what_is_wrong(mode):
    assert "header is missing" in refusal(verifier(mode), {})
    assert "does not match" in refusal(verifier(mode, "whsec_" + "A" * 32), signed(mode))
    if mode != "shared_secret":
        assert "is malformed" in refusal(verifier(mode), dict.fromkeys(signed(mode), "junk"))


@pytest.mark.parametrize("mode", ["stripe", "hmac", "standard_webhooks", "slack"])
def test_age(mode):
    assert refusal(verifier(mode), signed(mode, age=300)) is None
    assert "too old: 301 s, which is 1 s over" in refusal(verifier(mode), signed(mode, age=301))
    assert refusal(verifier(mode, max_age_seconds=400), signed(mode, age=301)) is None
    early = refusal(verifier(mode), signed(mode, age=-301))
    assert early is None if mode in ("stripe", "hmac") else "301 s in the future" in early


@pytest.mark.parametrize("mode", OPTIONS)
@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(data=st.data())
def test_no_header_makes_a_mode_fail(mode, data):
    headers = signed(mode)
    name = data.draw(st.sampled_from(sorted(headers)))
    cut = data.draw(st.integers(0, len(headers[name])))
    junk = data.draw(st.text(st.characters(), max_size=8) | st.text("tv01=, .-", max_size=8))
    headers[name] = headers[name][:cut] + junk + headers[name][cut + 1 :]
    assert "failed with" not in (refusal(verifier(mode), headers) or "")


def test_stripe_takes_any_v1_and_nothing_else():
    time, current = signed("stripe")["Stripe-Signature"].split(",")
    old = f"v1={'0' * 64}"

    def check(*entries):
        return refusal(verifier("stripe"), {"Stripe-Signature": ",".join(entries)})

    assert check(time, old, current, "v0=00") is None
    assert check("v0=00", current, old, time) is None
    assert "malformed" in check(time, current.replace("v1", "v0"))
    assert "does not match" in check(f"t={int(time[2:]) + 1}", current)


@pytest.mark.parametrize("algorithm", ["sha1", "sha256", "sha512"])
def test_hmac_spellings(algorithm):
    digest = hmac.digest(SECRET.encode(), b"{}", algorithm)

    def check(encoding, text):
        mode = verifier("hmac", algorithm=algorithm, encoding=encoding)
        return refusal(mode, signed("hmac") | {"X-Proof": text})

    for prefix in ("", f"{algorithm}="):
        assert check("hex", prefix + digest.hex()) is None
        assert check("hex", prefix + digest.hex().upper()) is None
        assert check("base64", prefix + base64.b64encode(digest).decode()) is None
    assert "malformed" in check("hex", f"md5={digest.hex()}")
    assert f"not {len(digest)} bytes in base64" in check("base64", digest.hex())


def test_hmac_needs_its_time_header_in_seconds():
    proof = {"X-Proof": signed("hmac")["X-Proof"]}
    assert refusal(verifier("hmac"), proof) == "the X-Time header is missing"
    assert "not whole seconds" in refusal(verifier("hmac"), proof | {"X-Time": "1893456000000"})


def test_a_shared_secret_is_compared_as_utf8_bytes():
    as_received = "pässwörd-€".encode().decode("latin-1")
    assert refusal(verifier("shared_secret", "pässwörd-€"), {"X-Proof": as_received}) is None


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"header": "X_Proof"}, "header"),
        ({"header": "X Proof"}, "header"),
        ({"timestamp_header": "X_Time"}, "timestamp_header"),
        ({"timestamp_header": "x-proof"}, "timestamp_header"),
        ({"max_age_seconds": 5}, "max_age_seconds"),
        *[
            ({"timestamp_header": "X-Time", "max_age_seconds": age}, "max_age_seconds")
            for age in (0, 1.5, "5", True)
        ],
        ({"algorithm": "md5"}, "algorithm"),
        ({"secret_from": ""}, "secret_from"),
    ],
)
def test_bad_hmac_options(options, key):
    errors = MODES["hmac"].Config().validate({"secret_from": "S", "header": "X-Proof", **options})
    assert list(errors) == [key]


@pytest.mark.parametrize(
    ("mode", "secret", "words"),
    [
        ("stripe", "sk_test_123", "API key"),
        ("slack", "xoxb-123", "Signing Secret"),
        ("shared_secret", "two\nlines", "line break"),
        ("standard_webhooks", "not a secret, though it is long enough!", "base64"),
        ("standard_webhooks", "whsec_c2hvcnQ=", "at least 16 bytes"),
    ],
)
def test_a_secret_of_the_wrong_form(mode, secret, words):
    assert words in secret_problem(MODES[mode], secret)


@pytest.mark.parametrize("mode", ["github", "hmac"])
def test_sibling_signatures_are_dropped(mode):
    names = ["X-Hub-Signature", "X-Hub-Signature-256", "X-Gitea-Signature", "X-GitHub-Event"]
    kept = verifier(mode).safe_headers(make_delivery(headers=dict.fromkeys(names, "x")))
    assert list(kept) == ["content-type", "x-github-event"]


def from_slack(body, content_type="application/json"):
    return make_delivery(body, signed("slack", body), content_type=content_type, received_at=NOW)


def test_slacks_handshake_is_answered_only_when_signed():
    body = b'{"type": "url_verification", "challenge": "<b>"}'
    assert verifier("slack").verify(from_slack(body)) == Reply.json({"challenge": "<b>"})
    unsigned = make_delivery(b"ssl_check=1&token=x", content_type=FORM)
    assert verifier("slack").unsigned_handshake(unsigned) == Reply(b"")
    command = from_slack(b"text=ssl_check%3D1&no_ssl_check=1", FORM)
    assert verifier("slack").unsigned_handshake(command) is None
    with pytest.raises(Refused):
        verifier("slack").verify(make_delivery(body))


@pytest.mark.parametrize(
    "body", [b'{"text": "url_verification"}', b'["url_verification"]', b"url_verification"]
)
def test_other_mentions_of_slacks_handshake_are_events(body):
    assert verifier("slack").verify(from_slack(body)) is None


@pytest.mark.parametrize(
    ("form", "body"),
    [
        ({"command": "/zoë", "text": ""}, {"command": "/zoë", "text": ""}),
        ({"payload": '{"type": "block_actions"}'}, {"type": "block_actions"}),
    ],
)
def test_slacks_forms(form, body):
    assert verifier("slack").parse(from_slack(urlencode(form).encode(), FORM)) == body
