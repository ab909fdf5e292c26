"""The checks after the body, their order, and what real senders send."""

import json
import time

from tests.triggers.sending import (
    FORBIDDEN,
    FORM,
    GITHUB,
    SECRET,
    STRIPE,
    TOKEN,
    github_proof,
    mount,
    newest,
    public_payloads,
    set_secret,
    signature,
)

IGNORED = {"status": "ignored"}


def params(app, answer):
    return app.run(answer.expect(202)["run_id"])["params"]


def test_each_reply_comes_from_the_first_check_that_fails(app):
    set_secret(app)
    send = mount(
        app,
        auth=TOKEN,
        schema={"properties": {"ticket_id": {"type": "number"}}},
        filter={
            "all": [
                {"path": "body.type", "value": ["created", "updated"]},
                {"header": "X-Source", "value": "helpdesk"},
            ]
        },
        dedup={"id_from": "body.event_id", "on_missing_id": "reject"},
        params_map={"ticket_id": "body.id", "source": "headers.x-source"},
    )
    assert send(b"{", FORM).expect(415) == {"error": "unsupported_media_type"}
    assert send(b"{").expect(403) == FORBIDDEN
    headers = {"X-Token": SECRET}
    assert send(b"{", headers).expect(400) == {"error": "invalid_json"}
    assert send(b"", headers).expect(400) == {"error": "invalid_json"}
    event = {"type": "updated", "id": "x"}
    assert send(event, headers).expect(200) == IGNORED
    headers["X-Source"] = "helpdesk"
    assert send(event | {"type": "closed"}, headers).expect(200) == IGNORED
    assert send(event, headers).expect(400) == {
        "error": "dedup_id_unresolvable",
        "status": "rejected",
    }
    event["event_id"] = "evt-201"
    assert send(event, headers).expect(400) == {
        "error": "params_invalid",
        "message": "Invalid params for workflow 'flow': /ticket_id must be number",
        "status": "rejected",
    }
    assert app.items("/runs") == []

    reply = send(event | {"id": 102}, headers).expect(202)
    [run] = app.items("/runs")
    assert reply == {"run_id": run["id"], "status": "accepted"}
    assert run["params"] == {"ticket_id": 102, "source": "helpdesk"}
    assert run["idempotencyKey"] == "evt-201"
    assert send(event, headers).expect(200) == {"status": "deduplicated"}


def test_media_types(app):
    send = mount(app)
    for accepted in ("application/json; charset=utf-8", "Application/JSON"):
        send({}, {"Content-Type": accepted}).expect(202)
    for refused in ("text/plain", "application/jsonx", ""):
        send({}, {"Content-Type": refused}).expect(415)
    send({}, {"Content-Encoding": "gzip"}).expect(415)


def test_githubs_default_form_gets_advice(app, caplog):
    set_secret(app)
    body = b"payload=%7B%7D"
    mount(app, auth=GITHUB)(body, FORM | github_proof(body)).expect(415)
    assert "on GitHub, choose JSON" in newest(app)["reason"]
    assert "on GitHub, choose JSON" in caplog.text


def test_large_integers_and_nul_survive(local, app):
    send = mount(app, steps={"a": None}, dedup={"id_from": "body.id"}, params_map={"v": "body.id"})
    values = [9007199254740993, 9007199254740992, "a\0b", "a\0c"]
    for value in values:
        run = app.run(send({"id": value}).expect(202)["run_id"])
        assert (run["params"], run["idempotencyKey"]) == ({"v": value}, str(value))
        send({"id": value}).expect(200)
    assert [task["params"]["v"] for task in local.pushes()] == values


def test_paths(app):
    paths = {
        "nested": "body.app.name",
        "dotted": 'body["app.name"]',
        "item": "body.list.1",
        "null": "body.head_commit",
        "through_null": "body.head_commit.id",
        "no_header": "headers.x-absent",
    }
    body = {"app.name": "x", "app": {"name": "y"}, "list": [1, 2], "head_commit": None}
    found = params(app, mount(app, params_map=paths)(body))
    assert found == {"nested": "y", "dotted": "x", "item": 2, "null": None}


def test_a_filter_compares_json_text(app):
    send = mount(app, filter={"path": "body.v", "value": ["false", 102, "null", "[]"]})
    for value in (False, "false", 102, "102"):
        send({"v": value}).expect(202)
    for value in (True, 0, None, [], {}, ["false"], "False"):
        assert send({"v": value}).expect(200) == IGNORED


def test_stripe_during_a_roll_of_its_secret(app):
    set_secret(app)
    send, now = mount(app, auth=STRIPE), int(time.time())

    def status(entries, at=now):
        signed = b"%d.{}" % at
        entries = entries.format(old=signature(signed, "old"), new=signature(signed))
        return send(b"{}", {"Stripe-Signature": f"t={at},{entries}"}).status

    assert status("v1={old},v1={new},v0=00") == status("v1={new},v1={old},v0=00") == 202
    assert status("v0={new}") == status("v1={old}") == status("v1={new}", now - 400) == 403


def test_githubs_published_signature_passes_and_its_body_is_not_json(app):
    set_secret(app, "It's a Secret to Everybody")
    proof = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    answer = mount(app, auth=GITHUB)(b"Hello, World!", {"X-Hub-Signature-256": proof})
    assert answer.expect(400) == {"error": "invalid_json"}


def test_public_payloads_become_completed_runs_with_their_values(local, app):
    set_secret(app)
    options = {"steps": {"a": None}, "params_map": {"event": "body"}}
    github, stripe = mount(app, auth=GITHUB, **options), mount(app, "s", auth=STRIPE, **options)
    now = int(time.time())
    sent = [(github, body, github_proof(body)) for body in public_payloads("github")]
    for body in public_payloads("stripe"):
        proof = f"t={now},v1={signature(b'%d.%s' % (now, body))}"
        sent.append((stripe, body, {"Stripe-Signature": proof}))
    for send, body, headers in sent:
        run_id = send(body, headers).expect(202)["run_id"]
        local.complete("a")
        run = app.run(run_id)
        assert (run["status"], run["params"]) == ("completed", {"event": json.loads(body)})
        assert newest(app)["body"].encode() == body


def test_a_params_map_cannot_multiply_a_body_without_limit(app):
    send = mount(app, params_map={f"copy{n}": "body.v" for n in range(2000)})
    assert "16 MiB" in send({"v": "x" * 500_000}).expect(400)["message"]
    assert len(params(app, send({"v": 1, "unmapped": "x" * 500_000}))) == 2000
