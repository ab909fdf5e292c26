"""The same steps inside each kind of app, pushed to by a real server."""

import asyncio
import json
import queue
from datetime import UTC, datetime, timedelta
from io import BytesIO
from types import SimpleNamespace

import pytest
import urllib3
from flask import Flask
from standardwebhooks import Webhook

from foliot.engine import views
from foliot.engine.values import payloads
from foliot_sdk import Defer, Fail, Retry, Steps
from tests.sdk.hosting import ended, new_app, push_to, serving_asgi, serving_wsgi, start, until

ONCE = {"retry": {"max_attempts": 1}}
LIMIT = 20_000
OTHER_SECRET = "whsec_" + "A" * 32


def in_flask(steps):
    app = Flask(__name__)
    app.register_blueprint(steps.blueprint(), url_prefix="/tasks")
    return serving_wsgi(app)


def in_fastapi(steps):
    from fastapi import FastAPI

    app = FastAPI()
    app.add_route("/tasks", steps.asgi(), methods=["POST"])
    return serving_asgi(app)


HOSTS = {
    "wsgi": lambda steps: serving_wsgi(steps.wsgi()),
    "flask": in_flask,
    "asgi": lambda steps: serving_asgi(steps.asgi()),
    "fastapi": in_fastapi,
}


def define(steps, called, deferred):
    @steps.step
    def greet(task):
        called.append(task)
        task.patch_state({"greeted": True})
        return f"Grüße, {task.params['name']}"

    @steps.step("each", workflow="flow")
    async def double(task):
        await asyncio.sleep(0)
        return [task.index, task.item * 2, task.inputs["greet"], task.state]

    @steps.step
    def refuse(task):
        raise Fail("no such address")

    @steps.step
    async def later(task):
        raise Retry("busy", after=119.5)

    @steps.step
    def defer(task):
        deferred.put(task)
        raise Defer

    @steps.step
    def crash(task):
        return task.params["missing"]

    @steps.step
    def odd(task):
        return {"when": datetime.now()}


@pytest.fixture(scope="module", params=HOSTS)
def site(request, sdk_server):
    client, called, deferred = new_app(sdk_server), [], queue.Queue()
    secret = client.reveal_signing_secret("test")
    steps = Steps(secret, max_body_bytes=LIMIT)
    define(steps, called, deferred)
    with HOSTS[request.param](steps) as origin:
        url = f"{origin}/tasks"
        push_to(client, url)
        yield SimpleNamespace(**locals())


def test_steps_complete_a_run(site):
    steps = {"greet": {}, "each": {"depends_on": ["greet"], "for_each": "params.numbers"}}
    run = ended(site.client, start(site.client, steps, {"name": "Zoë", "numbers": [3, 4]}))
    assert run["steps"]["each"]["output"] == [
        [0, 6, "Grüße, Zoë", {"greeted": True}],
        [1, 8, "Grüße, Zoë", {"greeted": True}],
    ]
    task = site.called[-1]
    assert (task.run_id, task.attempt, task.index) == (run["id"], 1, None)
    assert task.attempt_token not in repr(task)


def test_each_failure_says_what_went_wrong(site):
    steps = {"refuse": {}, "odd": {}, "crash": ONCE, "gret": ONCE}
    found = ended(site.client, start(site.client, steps))["steps"]
    assert {step["attempts"] for step in found.values()} == {1}
    message = {name: step["error"]["message"] for name, step in found.items()}
    assert message["refuse"] == "no such address"
    assert "output of step 'odd' is not JSON: the time" in message["odd"]
    assert message["crash"].startswith("KeyError: 'missing' (test_pushes.py:")
    assert "no function for step 'gret'" in message["gret"] and "greet" in message["gret"]


def test_a_retry_waits_as_long_as_it_asks(site):
    run_id = start(site.client, {"later": {}})
    step = until(site.client, run_id, lambda run: run["steps"]["later"]["error"])["steps"]["later"]
    wait = datetime.fromisoformat(step["waiting"]["until"]) - datetime.fromisoformat(
        step["startedAt"]
    )
    assert step["error"]["message"] == "busy" and wait >= timedelta(seconds=120)


def test_a_deferred_task_is_answered_later(site):
    run_id = start(site.client, {"defer": {}})
    task = site.deferred.get(timeout=20)
    site.client.complete_task(task.id, task.attempt_token, "done", state={"a": 1})
    run = ended(site.client, run_id)
    assert (run["steps"]["defer"]["output"], run["state"]) == ("done", {"a": 1})


def task_body(**params):
    facts = dict.fromkeys(["taskId", "attemptToken", "appId", "workflow", "runId"], "x")
    facts |= {"attempt": 1, "version": 1, "deadline": "2030-01-01T00:00:00Z", "step": "greet"}
    return json.dumps(
        facts | {"params": {"name": "x", **params}, "state": {}, "inputs": {}}
    ).encode()


def proof(secret, body, age=0):
    at = datetime.now(UTC) - timedelta(seconds=age)
    return {
        "webhook-id": "x",
        "webhook-timestamp": str(int(at.timestamp())),
        "webhook-signature": Webhook(secret).sign("x", at, body),
    }


def post(url, body, headers):
    return urllib3.request("POST", url, body=body, headers=headers, retries=False)


def test_a_forged_or_stale_push_runs_nothing(site):
    body, before = task_body(), len(site.called)
    good = proof(site.secret, body)
    for sent, headers in [
        (body, {}),
        (body + b" ", good),
        (b"not JSON", good),
        (body, proof(OTHER_SECRET, body)),
        (body, proof(site.secret, body, age=310)),
        (body, proof(site.secret, body, age=-310)),
        (body, good | {"webhook-id": "y"}),
        (body, good | {"webhook-timestamp": "nan"}),
        (body, good | {"webhook-signature": "v1,\xff"}),
    ]:
        assert post(site.url, sent, headers).status == 401, headers
    assert len(site.called) == before

    rolling = f"{proof(OTHER_SECRET, body)['webhook-signature']} {good['webhook-signature']}"
    assert post(site.url, body, good | {"webhook-signature": rolling}).status == 200
    assert post(site.url, iter([body[:9], body[9:]]), good).status == 200
    assert len(site.called) == before + 2


def test_what_is_not_a_task_runs_nothing(site):
    large, before = task_body(padding="x" * LIMIT), len(site.called)
    assert post(site.url, large, proof(site.secret, large)).status == 413
    assert post(site.url, iter([large]), proof(site.secret, large)).status == 413
    assert post(site.url, b"[]", proof(site.secret, b"[]")).status == 400
    assert urllib3.request("GET", f"{site.url}/").status == 405
    assert len(site.called) == before


@pytest.mark.parametrize(
    ("secret", "status", "words"),
    [
        ("", 500, "is not set"),
        ("not a secret!", 500, "is not whsec_"),
        (f"{OTHER_SECRET}\r\n", 200, "x"),
        (f'\ufeff"{OTHER_SECRET}"\r', 200, "x"),
        (f"{OTHER_SECRET} # the shop's", 500, "seems to end in a # comment"),
    ],
)
def test_the_secret_is_read_when_a_push_arrives(monkeypatch, secret, status, words):
    steps, called, body = Steps(), [], task_body()
    define(steps, called, None)
    with serving_wsgi(steps.wsgi()) as url:
        monkeypatch.setenv("FOLIOT_SIGNING_SECRET", secret)
        reply = post(url, body, proof(OTHER_SECRET, body))
    assert (reply.status, len(called)) == (status, status == 200)
    assert words in reply.data.decode() and OTHER_SECRET not in reply.data.decode()


@pytest.mark.parametrize(("more", "status"), [(0, "401"), (2**30, "413")])
def test_a_handler_has_room_for_the_largest_task(more, status):
    with_item = payloads.MAX_INPUT_BYTES + 2 * views.MAX_VALUE_BYTES
    headers = {
        f"HTTP_{k.upper().replace('-', '_')}": v for k, v in proof(OTHER_SECRET, b"x").items()
    }
    # The length is announced and not sent: a push that is let in fails at its signature.
    request = {"REQUEST_METHOD": "POST", "CONTENT_LENGTH": str(with_item + more), **headers}
    answers = []
    Steps(OTHER_SECRET).wsgi()(request | {"wsgi.input": BytesIO()}, lambda s, _: answers.append(s))
    assert answers[0].startswith(status)
