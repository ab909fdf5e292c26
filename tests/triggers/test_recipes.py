"""The workflows in the manual, sent what their senders would send."""

import base64
import hmac
import json
import re
import time
from datetime import UTC, datetime

import pytest
from slack_sdk.signature import SignatureVerifier
from stripe import WebhookSignature
from svix.webhooks import Webhook

from tests.support.process import REPO
from tests.triggers.sending import github_proof, newest, set_secret

SECRET = "whsec_" + base64.b64encode(b"a key for the recipes' tests").decode()


def stripe(body):
    now = int(time.time())
    signed = WebhookSignature._compute_signature(f"{now}.{body.decode()}", SECRET)
    return {"Stripe-Signature": f"t={now},v1={signed}"}


def shopify(body):
    digest = hmac.digest(SECRET.encode(), body, "sha256")
    return {"X-Shopify-Hmac-SHA256": base64.b64encode(digest).decode()}


def slack(body):
    now = str(int(time.time()))
    signed = SignatureVerifier(SECRET).generate_signature(timestamp=now, body=body)
    return {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": signed}


def clerk(body):
    now = datetime.now(UTC)
    signed = Webhook(SECRET).sign("msg_1", now, body.decode())
    return {
        "svix-id": "msg_1",
        "svix-timestamp": str(int(now.timestamp())),
        "svix-signature": signed,
    }


# For each: how it signs, its other headers, an event, and the parameters that should come of it.
SENDERS = {
    "GitHub": (
        lambda body: github_proof(body, SECRET),
        {"X-GitHub-Event": "pull_request", "X-GitHub-Delivery": "d1"},
        {"action": "opened", "number": 7, "repository": {"full_name": "a/b"}},
        {"repository": "a/b", "number": 7},
    ),
    "Stripe": (
        stripe,
        {"Content-Type": "application/json; charset=utf-8"},
        {
            "id": "evt_1",
            "type": "checkout.session.completed",
            "data": {"object": {"id": "cs_1", "payment_status": "paid", "amount_total": 500}},
        },
        {"session_id": "cs_1", "total": 500},
    ),
    "Shopify": (
        shopify,
        {"X-Shopify-Topic": "orders/paid", "X-Shopify-Event-Id": "w1"},
        {"id": 820982911946154508, "total_price": "5.00"},
        {"order_id": 820982911946154508, "total": "5.00"},
    ),
    "GitLab": (
        lambda body: {"X-Gitlab-Token": SECRET},
        {"Idempotency-Key": "k1"},
        {"object_kind": "push", "ref": "refs/heads/main", "after": "c0ffee", "project_id": 15},
        {"project_id": 15, "commit": "c0ffee"},
    ),
    "Slack": (
        slack,
        {},
        {"event_id": "Ev1", "event": {"type": "app_mention", "channel": "C1", "text": "hi"}},
        {"channel": "C1", "text": "hi"},
    ),
    "Clerk": (clerk, {}, {"type": "user.created", "data": {"id": "user_1"}}, {"user_id": "user_1"}),
    "The block": (
        lambda body: {"X-Desk-Token": SECRET},
        {"X-Desk-Region": "eu"},
        {"kind": "refund.requested", "event": "e1", "order": {"number": 7}},
        {"order": 7, "region": "eu"},
    ),
}


def register_recipe(app, heading):
    names = ("docs/recipes/senders.md", "docs/reference/triggers.md", "README.md")
    pages = "".join((REPO / name).read_text() for name in names)
    source = re.search(rf"^## {heading}\n.*?```yaml\n(.*?)```", pages, re.DOTALL | re.MULTILINE)[1]
    set_secret(app, SECRET, re.search(r"secret_from: (\w+)", source)[1])
    path = "/workflows/" + re.match(r"id: (\S+)", source)[1]
    registered = app.put(path, source.encode(), {"Content-Type": "application/yaml"}).expect(201)
    return registered["triggerPath"]


@pytest.mark.parametrize("heading", SENDERS)
def test_a_recipe(local, app, heading):
    sign, headers, event, params = SENDERS[heading]
    path, body = register_recipe(app, heading), json.dumps(event).encode()
    local.deliver(path, body, headers).expect(403)
    assert local.deliver(path, b"{}", sign(b"{}")).expect(200) == {"status": "ignored"}
    run_id = local.deliver(path, body, headers | sign(body)).expect(202)["run_id"]
    assert local.deliver(path, body, headers | sign(body)).expect(200) == {"status": "deduplicated"}
    local.complete(*local.pushes())
    run = app.run(run_id)
    assert (run["status"], run["params"]) == ("completed", params)


def test_slacks_handshake_starts_no_run_and_cannot_be_made_to(local, app):
    path, body = register_recipe(app, "Slack"), b'{"type":"url_verification","challenge":"c"}'
    assert local.deliver(path, body, slack(body)).expect(200) == {"challenge": "c"}
    app.post(f"/deliveries/{newest(app)['id']}/replay").expect(409)
    assert app.items("/runs") == []


@pytest.mark.parametrize("heading", ["Stripe", "A workflow"])
def test_a_checkout_is_fulfilled_once_and_only_when_nothing_is_owed(local, app, heading):
    path = register_recipe(app, heading)
    events = [
        ("cs_debit", "completed", "unpaid", "ignored"),
        ("cs_debit", "async_payment_succeeded", "paid", "accepted"),
        ("cs_debit", "async_payment_succeeded", "paid", "deduplicated"),
        ("cs_bounced", "completed", "unpaid", "ignored"),
        ("cs_bounced", "async_payment_failed", "unpaid", "ignored"),
        ("cs_card", "completed", "paid", "accepted"),
        ("cs_card", "async_payment_succeeded", "paid", "deduplicated"),
        ("cs_free", "expired", "no_payment_required", "ignored"),
        ("cs_free", "completed", "no_payment_required", "accepted"),
    ]
    for number, (session, kind, payment, expected) in enumerate(events):
        data = {"object": {"id": session, "payment_status": payment, "amount_total": 500}}
        event = {"id": f"evt_{number}", "type": f"checkout.session.{kind}", "data": data}
        body = json.dumps(event).encode()
        assert local.deliver(path, body, stripe(body)).json["status"] == expected, number


def test_a_branch_that_gitlab_deleted_is_not_deployed(local, app):
    sign, headers, event, _ = SENDERS["GitLab"]
    path, body = register_recipe(app, "GitLab"), json.dumps(event | {"after": "0" * 40}).encode()
    run_id = local.deliver(path, body, headers | sign(body)).expect(202)["run_id"]
    assert app.run(run_id)["steps"]["deploy"]["status"] == "skipped"
