"""Signed events that are JSON, but hold a value that no run can."""

import time
from urllib.parse import urlencode

import pytest

from tests.triggers.sending import FORM, GITHUB, github_proof, mount, newest, set_secret, signature

HALF_AN_EMOJI, TOO_LARGE = "half of a surrogate pair", "a number is too large"
SCALARS = {
    rb'"thanks \ud83d"': HALF_AN_EMOJI,
    b"1e999": TOO_LARGE,
    b"-" + b"9" * 5000: TOO_LARGE,
}
VALUES = SCALARS | {
    rb'{"\ude00": 1}': HALF_AN_EMOJI,
    b"[1, -1E+400]": TOO_LARGE,
    b"[" * 300 + b"]" * 300: "nested more than 100 levels",
}


def sender(app, **trigger):
    set_secret(app)
    send = mount(app, auth=GITHUB, **trigger)
    return lambda body: send(body, github_proof(body))


def event(number, value):
    return b'{"id": "e%d", "odd": %b}' % (number, value)


def test_one_that_is_not_read_makes_no_difference(app):
    send = sender(app, dedup={"id_from": "body.id"}, params_map={"id": "body.id"})
    for number, value in enumerate(VALUES):
        run_id = send(event(number, value)).expect(202)["run_id"]
        assert app.run(run_id)["params"] == {"id": f"e{number}"}
        assert newest(app)["body"].encode() == event(number, value)


def test_one_that_is_mapped_is_named_and_can_be_replayed_without(app):
    send = sender(app, params_map={"note": "body.odd"})
    for number, (value, cause) in enumerate(VALUES.items()):
        refusal = send(event(number, value)).expect(400)
        assert refusal["error"] == "params_invalid"
        assert "/note, from body.odd, cannot be stored" in refusal["message"]
        assert cause in refusal["message"]
    mount(app, auth=GITHUB, params_map={"id": "body.id"})
    for entry in app.items("/deliveries"):
        assert app.post(f"/deliveries/{entry['id']}/replay").expect(200)["outcome"] == "accepted"
    assert len(app.items("/runs")) == len(VALUES)


def test_one_that_is_the_event_id_does_not_pass_for_a_missing_one(app):
    send = sender(app, dedup={"id_from": "body.odd", "on_missing_id": "skip"})
    for value, cause in SCALARS.items():
        refusal = send(event(1, value)).expect(400)
        assert refusal["error"] == "dedup_id_unresolvable"
        assert cause in refusal["message"]


def test_one_that_is_filtered_on_matches_nothing(app):
    send = sender(app, filter={"path": "body.odd", "value": ["Infinity", "thanks "]})
    for value in VALUES:
        assert send(event(1, value)).expect(200) == {"status": "ignored"}
        assert newest(app)["reason"].startswith("body.odd is ")


def test_one_inside_a_form_from_slack(app):
    set_secret(app)
    send = mount(app, auth=GITHUB | {"mode": "slack"}, params_map={"id": "body.id"})
    for value in VALUES:
        now, body = int(time.time()), urlencode({"payload": event(1, value)}).encode()
        proof = "v0=" + signature(b"v0:%d:%b" % (now, body))
        headers = {"X-Slack-Request-Timestamp": str(now), "X-Slack-Signature": proof}
        send(body, FORM | headers).expect(200)
        assert app.run(newest(app)["runId"])["params"] == {"id": "e1"}


@pytest.mark.parametrize("value", [b"NaN", b'"\xff"'])
def test_what_is_not_json_is_still_refused(app, value):
    assert sender(app)(event(1, value)).expect(400) == {"error": "invalid_json"}
