"""The manual's recipes for senders that have their own replies, keys or handshakes."""

import base64
import hmac
import json
import re
from urllib.parse import urlencode

import pytest

from tests.support.process import REPO
from tests.triggers.sending import FORM, newest, set_secret, signature
from tests.triggers.test_recipes import SECRET, register_recipe, slack

MESSAGE = {"changes": [{"value": {"messages": [{"id": "wamid.1", "type": "text"}]}}]}
# For each: an event, the parameters that should come of it, and the sender's status and reply.
RECIPES = {
    "Paddle": (
        {"event_id": "evt_1", "event_type": "transaction.completed", "data": {"id": "txn_1"}},
        {"transaction": "txn_1"},
        (200, ""),
    ),
    "Discord": (
        {"type": 2, "id": "1", "application_id": "2", "token": "t", "data": {"name": "report"}},
        {"application": "2", "token": "t"},
        (200, {"type": 5}),
    ),
    "WhatsApp": ({"entry": [MESSAGE]}, {"entries": [MESSAGE]}, (200, "")),
    "Zoom": (
        {"event": "meeting.ended", "payload": {"object": {"uuid": "m1"}}},
        {"meeting": "m1"},
        (200, ""),
    ),
    "SendGrid": ([{"sg_event_id": "s1"}], {"events": [{"sg_event_id": "s1"}]}, None),
    "Google Pub/Sub": (
        {"message": {"messageId": "1", "data": "aGk="}},
        {"data": "aGk=", "sender": "pusher@my-project.iam.gserviceaccount.com"},
        None,
    ),
    "Linear": (
        {"type": "Issue", "action": "create", "data": {"id": "i1"}},
        {"issue": "i1"},
        (200, ""),
    ),
}


@pytest.mark.parametrize("heading", RECIPES)
def test_a_recipe_under_the_pytest_fixture(foliot, tmp_path, heading):
    page = (REPO / "docs/recipes/senders.md").read_text()
    source = re.search(rf"(?sm)^## {heading}\n.*?```yaml\n(.*?)```", page)[1]
    (tmp_path / "recipe.yaml").write_text(source)
    foliot.load(tmp_path / "recipe.yaml")
    workflow, (event, params, reply) = re.match(r"id: (\S+)", source)[1], RECIPES[heading]
    first, copy = foliot.deliver(workflow, event), foliot.deliver(workflow, event)
    assert (first.run.params, copy.outcome) == (params, "deduplicated")
    assert (first.status, first.reply) == (
        reply or (202, {"status": "accepted", "run_id": first.run.id})
    )


def test_linears_signature(app):
    path, body = register_recipe(app, "Linear"), json.dumps(RECIPES["Linear"][0]).encode()
    app.deliver(path, body, {"Linear-Signature": signature(body, "wrong")}).expect(403)
    app.deliver(path, body, {"Linear-Signature": signature(body, SECRET)}).expect(200)
    assert newest(app)["outcome"] == "accepted"


def test_zooms_signature(app):
    path, body = register_recipe(app, "Zoom"), json.dumps(RECIPES["Zoom"][0]).encode()
    proof = f"v0={signature(b'v0:1700000000:' + body, SECRET)}"
    for time, status in (("1700000001", 403), ("1700000000", 200)):
        app.deliver(path, body, {"x-zm-signature": proof, "x-zm-request-timestamp": time}).expect(
            status
        )


def test_metas_subscription(local, app):
    set_secret(app, "made up", "META_VERIFY_TOKEN")
    path = register_recipe(app, "WhatsApp") + "?hub.mode=subscribe&hub.challenge=1158"
    assert local.get(f"{path}&hub.verify_token=made+up").body == b"1158"
    assert local.get(f"{path}&hub.verify_token=guess").status == local.get(path).status == 403


def test_pagerduty_while_it_signs_with_two_secrets(app):
    path = register_recipe(app, "PagerDuty")
    body = b'{"event": {"id": "1", "event_type": "incident.triggered", "data": {"id": "P1"}}}'
    old, new = signature(body, "retired"), signature(body, SECRET)
    for header, status in [(f"v1={old}", 403), (f"v2={new}", 403), (f"v1={old}, v1={new}", 202)]:
        app.deliver(path, body, {"X-PagerDuty-Signature": header}).expect(status)


def test_xeros_check_of_the_address(app):
    path, body = register_recipe(app, "Xero"), b'{"events": [], "entropy": "ABC"}'
    for key, status in ((SECRET, 200), ("wrong", 401)):
        proof = base64.b64encode(hmac.digest(key.encode(), body, "sha256")).decode()
        answer = app.deliver(path, body, {"x-xero-signature": proof})
        assert (answer.status, answer.body, answer.headers.get("Set-Cookie")) == (status, b"", None)
    assert [run["status"] for run in app.items("/runs")] == ["completed"]


def test_intercom(local, app):
    path = register_recipe(app, "Intercom")
    assert local.request("HEAD", path).status == 200
    body = b'{"id": "notif_1", "topic": "conversation.user.created", "data": {"item": {"id": "9"}}}'
    proof = "sha1=" + hmac.digest(SECRET.encode(), body, "sha1").hex()
    app.deliver(path, body, {"X-Hub-Signature": proof}).expect(200)
    assert [run["params"] for run in app.items("/runs")] == [{"conversation": "9"}]


def test_a_slack_command_shows_its_user_nothing(app):
    path = register_recipe(app, "Slack commands")
    form = {"command": "/deploy", "trigger_id": "1", "text": "é", "user_id": "U1"}
    body = urlencode(form).encode()
    for sent, proof in ((b"ssl_check=1&token=t", {}), (body, slack(body)), (body, slack(body))):
        answer = app.deliver(path, sent, FORM | proof)
        assert (answer.status, answer.body) == (200, b"")
    app.deliver(path, body, FORM).expect(403)
    assert [run["params"] for run in app.items("/runs")] == [{"text": "é", "user": "U1"}]


def test_the_manuals_follow_ups(foliot, tmp_path):
    page = (REPO / "docs/reference/events.md").read_text()
    (file := tmp_path / "dunning.yaml").write_text(re.search(r"(?s)```yaml\n(.*?)```", page)[1])
    foliot.load(file)

    def send(kind, about):
        data = {"object": {"id": about, "subscription": "sub_1"}}
        return foliot.deliver("dunning", {"id": f"{kind} {about}", "type": kind, "data": data})

    paid, unpaid = (send("invoice.payment_failed", about).run for about in ("in_1", "in_2"))
    assert paid.labels == {"invoice": "in_1", "subscription": "sub_1"}
    assert foliot.runs(label={"subscription": "sub_1", "invoice": "in_2"}) == [unpaid]
    assert send("invoice.paid", "in_1").run == paid
    assert send("invoice.paid", "in_3").outcome == "ignored"
    send("customer.subscription.deleted", "sub_1")
    assert (paid.status, paid.steps["suspend"].status) == ("completed", "skipped")
    assert unpaid.status == "cancelled"
    assert len(list(foliot.client.list_all_deliveries(event_id="invoice.paid in_3"))) == 1
