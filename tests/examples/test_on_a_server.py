"""The examples' files as they are, with a real server and real senders' signatures."""

import hmac
import json
import runpy
import shutil
import signal
import sys
import uuid
from contextlib import ExitStack
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.end_to_end.main_job import SECRET, stripe_headers
from tests.sdk.hosting import ended, push_to, serving_wsgi, until
from tests.support.node import SDK, require_typescript
from tests.support.process import REPO, Process

EXAMPLES = REPO / "examples"


@pytest.fixture
def host(client, monkeypatch):
    """Serves an example's handler for this test's app, and returns the module's names."""
    monkeypatch.setenv("FOLIOT_SIGNING_SECRET", client.reveal_signing_secret("test"))
    with ExitStack() as stack:

        def host(name):
            module = runpy.run_path(EXAMPLES / name / "handler.py")
            push_to(client, stack.enter_context(serving_wsgi(module["app"])))
            return module

        yield host


def register(client, workflow, file, secret=None):
    if secret:
        client.set_trigger_secret(secret, SECRET)
    return client.register_workflow(workflow, (EXAMPLES / file).read_bytes())["triggerPath"]


def deliver(server, path, event, headers_for):
    body = json.dumps(event).encode()
    return server.deliver(path, body, headers_for(body)).expect(202)["run_id"]


def digest(body):
    return hmac.digest(SECRET.encode(), body, "sha256").hex()


def waiting_at(client, run_id, step):
    until(client, run_id, lambda run: run["steps"][step]["status"] == "waiting")
    return run_id


def test_orders(server, client, host):
    host("orders")
    stripe = register(client, "fulfil-order", "orders/workflow.yaml", "STRIPE_WEBHOOK_SECRET")
    carrier = register(client, "order-delivered", "orders/carrier.yaml", "CARRIER_WEBHOOK_SECRET")

    def order(number, total=4200, country="DE"):
        buyer = {"address": {"country": country}}
        checkout = {"id": number, "amount_total": total, "customer_details": buyer}
        checkout["payment_status"] = "paid"
        event = {"id": number, "type": "checkout.session.completed", "data": {"object": checkout}}
        return deliver(server, stripe, event, stripe_headers)

    def arrival(number):
        event = {"id": number, "status": "delivered", "reference": number, "receipt": number}
        return deliver(server, carrier, event, lambda body: {"X-Carrier-Signature": digest(body)})

    def outcome(run_id):
        run = ended(client, run_id)
        return run["status"], [n for n, s in run["steps"].items() if s["status"] == "completed"]

    until(client, arrival("early"), lambda run: run["steps"]["tell"]["error"])
    early = order("early", country="US")
    late = waiting_at(client, order("late", country="GB"), "arrive")
    arrival("late")
    approved, rejected = (waiting_at(client, order(n, 250_000), "approve") for n in "ab")
    client.signal_run(approved, "approved")
    client.signal_run(rejected, "rejected")

    paid = ["charge", "reserve"]
    assert outcome(order("plain")) == ("completed", [*paid, "ship"])
    assert outcome(order("nowhere", country="AQ")) == ("failed", [*paid, "recall", "refund"])
    assert outcome(approved) == ("completed", [*paid, "approve", "ship"])
    assert outcome(rejected) == ("failed", [*paid, "refund"])
    for run_id, number in ((early, "early"), (late, "late")):
        assert outcome(run_id) == ("completed", [*paid, "ship", "arrive"])
        assert client.get_run(run_id)["steps"]["arrive"]["output"]["payload"] == number


def test_deploy(server, client, tmp_path):
    path = register(client, "deploy-main", "deploy/workflow.yaml", "GITHUB_WEBHOOK_SECRET")
    sample = json.loads((EXAMPLES / "deploy/push.json").read_text())

    def headers(body):
        event = {"X-GitHub-Event": "push", "X-GitHub-Delivery": str(uuid.uuid4())}
        return event | {"X-Hub-Signature-256": f"sha256={digest(body)}"}

    pushes = [deliver(server, path, sample | {"after": commit}, headers) for commit in "abc"]
    client.skip_step(pushes[2], "debounce")
    settings = {"FOLIOT_URL": client.url, "FOLIOT_TOKEN": client._token, "FOLIOT_APP": client.app}
    with Process(
        [sys.executable, EXAMPLES / "deploy/handler.py"], tmp_path, env=settings
    ) as worker:
        runs = [ended(client, run_id) for run_id in pushes]
        worker.signal(signal.SIGTERM)
        assert worker.wait_for_exit() == 0, worker.log
    assert [(run["status"], run["state"].get("live")) for run in runs] == [
        ("cancelled", None),
        ("cancelled", None),
        ("completed", "shop/web:c"),
    ]
    assert worker.log.count("rolling out") == 1


def test_nightly(client, host):
    handler = host("nightly")
    register(client, "nightly-sync", "nightly/workflow.yaml")
    tick = datetime.fromisoformat(client.get_workflow("nightly-sync")["nextRunAt"])
    # On the night that the clocks go forward there is no 02:30.
    assert f"{tick.astimezone(ZoneInfo('Europe/Berlin')):%H:%M}" in ("02:30", "03:00")

    runs = [client.start_run("nightly-sync", {"customers": 8})["id"] for _ in range(2)]
    for run_id in runs:
        assert ended(client, run_id)["steps"]["report"]["output"] == {"synced": 7, "missing": 1}
        [bad] = client.list_items(run_id, "sync", status="failed")
        assert bad["item"] == "cus_0007"
    items = [item for run_id in runs for item in client.list_items(run_id, "sync")]
    starts = sorted(datetime.fromisoformat(item["startedAt"]) for item in items)
    assert all(b - a >= timedelta(seconds=1) for a, b in zip(starts, starts[10:], strict=False))

    client.skip_step(runs[0], "sync", index=bad["index"])
    handler["NO_EMAIL"].clear()
    client.redrive_run(runs[1])
    repaired = [ended(client, run_id) for run_id in runs]
    assert [(run["status"], run["steps"]["report"]["output"]["synced"]) for run in repaired] == [
        ("completed", 7),
        ("completed", 8),
    ]


def test_node_handler(client, tmp_path):
    require_typescript()
    folder = shutil.copytree(
        EXAMPLES / "node-handler", tmp_path / "handler", ignore=lambda *_: ["node_modules"]
    )
    (folder / "node_modules").mkdir()
    (folder / "node_modules/foliot-sdk").symlink_to(SDK)  # As `npm install` would.
    register(client, "greet", "node-handler/workflow.yaml")
    settings = {"PORT": "0", "FOLIOT_SIGNING_SECRET": client.reveal_signing_secret("test")}
    with Process(["node", "handler.js"], folder, env=settings) as node:
        push_to(client, node.wait_for_log(r"Listening on (\S+)")[1])
        run = ended(client, client.start_run("greet", {"name": "Zoë"})["id"])
        assert (run["steps"]["shout"]["output"], run["state"]) == ("HELLO, ZOË", {"greeted": True})
        failed = ended(client, client.start_run("greet")["id"])
        assert failed["error"]["message"] == "there is nobody to greet"

        client.rotate_signing_secret("test", rollover_seconds=0)
        run_id = client.start_run("greet", {"name": "x"})["id"]
        refused = until(client, run_id, lambda run: run["steps"]["compose"]["error"])
        assert refused["steps"]["compose"]["error"]["status"] == 401
