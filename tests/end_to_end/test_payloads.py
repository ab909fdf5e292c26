"""Real GitHub and Stripe payloads, from the sender's signature to the handler and the API."""

import json

import pytest

from tests.end_to_end.main_job import settings_for, signature, stripe_headers
from tests.support.handler import Handler
from tests.support.payloads import DATA
from tests.support.server import Server

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public sample payloads are not here")


def echoing(sender, id_from, /, **params_map):
    trigger = {
        "type": "webhook",
        "path": f"/{sender}",
        "auth": {"mode": sender, "secret_from": "SENDER_SECRET"},
        "dedup": {"id_from": id_from},
        "params_map": params_map,
    }
    return {
        "id": sender,
        "trigger": trigger,
        "steps": {"echo": None, "then": {"depends_on": "echo"}},
    }


def payloads(sender):
    return {file: file.read_bytes() for file in sorted((DATA / sender).rglob("*.json"))}


def exact(value):
    """As text, since in Python `1 == 1.0 == True`."""
    return json.dumps(value, sort_keys=True)


@pytest.fixture(scope="module")
def handler():
    with Handler() as handler:
        handler.respond = lambda task: {"output": task["params"]}
        yield handler


@pytest.fixture(scope="module")
def server(make_database, handler, tmp_path_factory):
    folder = tmp_path_factory.mktemp("payloads")
    members = {name for body in payloads("github").values() for name in json.loads(body)}
    github = echoing(
        "github",
        "headers.x-github-delivery",
        event="headers.x-github-event",
        **{name: f"body.{name}" for name in members},
    )
    stripe = echoing("stripe", "body.id", type="body.type", data="body.data")
    with (
        make_database() as environ,
        Server(folder, environ | settings_for(folder, handler, github, stripe)) as server,
    ):
        yield server
        assert "Traceback" not in server.process.log


def assert_arrives(server, handler, answer, event_id, params):
    run = server.app("default").ended(answer.expect(202)["run_id"])
    assert (run["status"], run["idempotencyKey"]) == ("completed", event_id)
    first, second = (got.task for got in handler.received if run["id"].encode() in got.body)
    copies = [
        first["params"],
        second["inputs"]["echo"],
        run["params"],
        run["steps"]["then"]["output"],
    ]
    assert [exact(copy) for copy in copies] == [exact(params)] * 4


@needs_data
def test_every_github_payload_becomes_a_completed_run(server, handler):
    assert payloads("github")
    for file, body in payloads("github").items():
        event, event_id = file.parent.name, f"{file.parent.name}-{file.stem}"
        headers = {
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": event_id,
            "X-Hub-Signature-256": f"sha256={signature(body)}",
        }
        answer = server.deliver("/github", body, headers)
        assert_arrives(server, handler, answer, event_id, json.loads(body) | {"event": event})


@needs_data
def test_every_stripe_payload_becomes_a_completed_run(server, handler):
    assert payloads("stripe")
    for body in payloads("stripe").values():
        event = json.loads(body)
        answer = server.deliver("/stripe", body, stripe_headers(body))
        params = {"type": event["type"], "data": event["data"]}
        assert_arrives(server, handler, answer, event["id"], params)


@pytest.mark.parametrize("value", [9007199254740993, 9007199254740992, "a\0b", "Zoë 🧾 \u2028"])
def test_values_that_are_easily_damaged_survive_as_data_and_as_the_event_id(server, handler, value):
    params = {"type": None, "data": {"value": value, "more": [10**30, 0.1, 1.0, True, {}]}}
    body = json.dumps({"id": value, **params}).encode()
    answer = server.deliver("/stripe", body, stripe_headers(body))
    assert_arrives(server, handler, answer, str(value), params)
