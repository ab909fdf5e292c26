"""Published test vectors, and the senders' own libraries."""

import json
import time
from datetime import UTC, datetime

import pytest

from foliot.extensions.registry import load_plugins
from foliot.extensions.trigger_auth import Verifier
from foliot.plugin import Refused
from foliot.plugin_kit import make_delivery
from tests.support.payloads import DATA

MODES = load_plugins().auth_modes
SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
BODY = '{"name": "Zoë"}\r\n'
SLACK_BODY = (
    b"token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow"
    b"&channel_id=G8PSS9T3V&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner"
    b"&command=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands"
    b"%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN"
    b"&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c"
)
GITHUB = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
STRIPE = "t=1700000000,v1=3c91a34ed155c7c2c8d91632552f021cb8a92c32e12cfc0d8996e18d40a5a3b1"
SLACK = "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503"


def verifier(mode, secret=SECRET):
    return Verifier(MODES[mode], {"secret_from": "S"}, [{"secret": secret}])


@pytest.mark.parametrize(
    ("mode", "secret", "seconds", "body", "headers"),
    [
        (
            "github",
            "It's a Secret to Everybody",
            0,
            b"Hello, World!",
            {"X-Hub-Signature-256": GITHUB},
        ),
        (
            "stripe",
            "whsec_foliot_test",
            1700000000,
            b'{"id":"evt_1"}',
            {"Stripe-Signature": STRIPE},
        ),
        (
            "standard_webhooks",
            SECRET,
            1614265330,
            b'{"test": 2432232314}',
            {
                "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
                "webhook-timestamp": "1614265330",
                "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
            },
        ),
        (
            "standard_webhooks",
            "whsec_plJ3nmyCDGBKInavdOK15jsl",
            1731705121,
            b'{"event_type":"ping","data":{"success":true}}',
            {
                "svix-id": "msg_loFOjxBNrRLzqYUf",
                "svix-timestamp": "1731705121",
                "svix-signature": "v1,rAvfW3dJ/X/qxhsaXPOyyCGmRKsaKWcsNccKXlIktD0=",
            },
        ),
        (
            "slack",
            "8f742231b10e8888abcd99yyyzzz85a5",
            1531420618,
            SLACK_BODY,
            {"X-Slack-Request-Timestamp": "1531420618", "X-Slack-Signature": SLACK},
        ),
    ],
    ids=["github", "stripe", "standard webhooks", "svix", "slack"],
)
def test_a_vector_verifies_and_is_reproduced(mode, secret, seconds, body, headers):
    delivery = make_delivery(body, headers, received_at=datetime.fromtimestamp(seconds, UTC))
    assert verifier(mode, secret).verify(delivery) is None
    assert verifier(mode, secret).sign(delivery) == headers


def test_stripes_library():
    from stripe import WebhookSignature

    now = int(time.time())
    signature = WebhookSignature._compute_signature(f"{now}.{BODY}", SECRET)
    delivery = make_delivery(BODY.encode(), {"Stripe-Signature": f"t={now},v1={signature}"})
    assert verifier("stripe").verify(delivery) is None
    ours = verifier("stripe").sign(delivery)["Stripe-Signature"]
    assert WebhookSignature.verify_header(BODY, ours, SECRET, 300)


def test_slacks_library():
    from slack_sdk.signature import SignatureVerifier

    slack, now = SignatureVerifier(SECRET), str(int(time.time()))
    signature = slack.generate_signature(timestamp=now, body=BODY)
    headers = {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": signature}
    delivery = make_delivery(BODY.encode(), headers)
    assert verifier("slack").verify(delivery) is None
    assert slack.is_valid_request(BODY, verifier("slack").sign(delivery))


@pytest.mark.parametrize("prefix", ["svix", "webhook"])
def test_svixs_library(prefix):
    from svix.webhooks import Webhook

    now = datetime.now(UTC)
    retired = Webhook(b"an earlier key").sign("msg_1", now, BODY)
    headers = {
        f"{prefix}-id": "msg_1",
        f"{prefix}-timestamp": str(int(now.timestamp())),
        f"{prefix}-signature": f"{retired} v1a,AAAA {Webhook(SECRET).sign('msg_1', now, BODY)}",
    }
    delivery = make_delivery(BODY.encode(), headers)
    assert verifier("standard_webhooks").verify(delivery) is None
    Webhook(SECRET).verify(BODY, verifier("standard_webhooks").sign(delivery))


@pytest.mark.skipif(not DATA.is_dir(), reason="the public sample payloads are not here")
@pytest.mark.parametrize(
    ("folder", "mode"), [("github", "github"), ("stripe", "stripe"), ("clerk", "standard_webhooks")]
)
def test_real_payloads_verify_and_parse(folder, mode):
    bodies = [path.read_bytes() for path in (DATA / folder).rglob("*.json")]
    assert bodies
    for body in bodies:
        delivery = make_delivery(body, verifier(mode).sign(make_delivery(body)))
        assert verifier(mode).verify(delivery) is None
        assert verifier(mode).parse(delivery) == json.loads(body)


def with_new_keys(mode):
    """A delivery that we signed, and the keys."""
    pair = MODES[mode].make_key_pair({})
    proof = verifier(mode, pair.secrets["secret"]).sign(
        make_delivery(BODY.encode()), pair.private_key
    )
    return make_delivery(BODY.encode(), proof), pair.secrets["secret"]


def test_paddles_library():
    from paddle_billing.Notifications import Secret
    from paddle_billing.Notifications import Verifier as PaddleVerifier
    from paddle_billing.Notifications.PaddleSignature import PaddleSignature

    now = int(time.time())
    theirs = PaddleSignature.calculate_hmac(SECRET, f"{now}:{BODY}".encode()).hexdigest()
    headers = {"Paddle-Signature": f"ts={now};h1={'0' * 64};h1={theirs}"}
    assert verifier("paddle").verify(make_delivery(BODY.encode(), headers)) is None
    ours = make_delivery(BODY.encode(), verifier("paddle").sign(make_delivery(BODY.encode())))
    assert PaddleVerifier(300).verify(ours, Secret(SECRET))


def test_discords_library():
    from discord_interactions import verify_key

    delivery, public_key = with_new_keys("discord")
    proof = [delivery.headers[f"X-Signature-{part}"] for part in ("Ed25519", "Timestamp")]
    assert verify_key(delivery.body, *proof, public_key)
    assert verifier("discord", public_key).verify(delivery) is None


def test_sendgrids_library():
    from sendgrid.helpers.eventwebhook import EventWebhook, EventWebhookHeader

    delivery, public_key = with_new_keys("sendgrid")
    proof = [
        delivery.headers[name]
        for name in (EventWebhookHeader.SIGNATURE, EventWebhookHeader.TIMESTAMP)
    ]
    assert EventWebhook(public_key).verify_signature(BODY, *proof)
    assert verifier("sendgrid", public_key).verify(delivery) is None


def test_zoom_cannot_be_made_to_sign_an_event():
    forged = {"event": "endpoint.url_validation", "payload": {"plainToken": "v0:1:{}"}}
    body = json.dumps(forged).encode()
    with pytest.raises(Refused, match="plainToken"):
        verifier("zoom").verify(make_delivery(body, verifier("zoom").sign(make_delivery(body))))
