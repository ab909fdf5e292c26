"""Registering a trigger, and sending to it."""

import hashlib
import hmac
import json
from pathlib import Path

import pytest

from foliot.common.ids import new_uuid
from foliot.store.models import all_tables
from foliot.store.triggers import deliveries
from tests.support.payloads import DATA

SECRET = "a-secret-for-tests"
OPEN = {"mode": "none"}
GITHUB = {"mode": "github", "secret_from": "HOOK_SECRET"}
TOKEN = {"mode": "shared_secret", "header": "X-Token", "secret_from": "HOOK_SECRET"}
STRIPE = {"mode": "stripe", "secret_from": "HOOK_SECRET"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
FORBIDDEN = {"error": "forbidden"}
PULLED = {"work": {"dispatch": "pull"}}


def document(workflow="flow", *, auth=OPEN, steps=PULLED, schema=None, labels=None, **trigger):
    more = {"params_schema": schema} if schema else {}
    more |= {"labels": labels} if labels else {}
    block = {"type": "webhook", "auth": auth, **trigger}
    return {"id": workflow, "trigger": block, "steps": steps, **more}


def write_file(folder, workflow="flow", **options):
    path = Path(folder) / f"{workflow}.yaml"
    path.write_text(json.dumps(document(workflow, **options)))
    return path


def set_secret(app, value=SECRET, name="HOOK_SECRET", **more):
    app.put(f"/trigger-secrets/{name}", {"value": value, **more}).expect(204)


def mount(app, workflow="flow", **options):
    """Returns a function that delivers to the workflow's address."""
    answer = app.put(f"/workflows/{workflow}", document(workflow, **options))
    assert answer.status in (200, 201), answer.body
    return lambda body, headers=None: app.deliver(answer.json["triggerPath"], body, headers)


def signature(signed, secret=SECRET):
    return hmac.new(secret.encode(), signed, hashlib.sha256).hexdigest()


def github_proof(body, secret=SECRET):
    return {"X-Hub-Signature-256": f"sha256={signature(body, secret)}"}


def newest(app):
    [entry] = app.get("/deliveries?limit=1").expect(200)["items"]
    return app.get(f"/deliveries/{entry['id']}").expect(200)


def everything_stored(local):
    rows = local.store.read(
        lambda tx: [tx.select(table.select().tuples()) for table in all_tables()]
    )
    cells = (cell for table in rows for row in table for cell in row)
    return "\n".join(str(bytes(c) if isinstance(c, memoryview) else c) for c in cells)


def public_payloads(sender):
    paths = sorted((DATA / sender).rglob("*.json"))
    if not paths:
        pytest.skip(f"the public {sender} payloads are not in {DATA}")
    return [path.read_bytes() for path in paths]


def log_ignored(tx, app_id, workflow):
    entry = deliveries.Entry(new_uuid(tx.now), app_id, workflow, 1, "/", "ignored", *[None] * 7)
    deliveries.add(tx, [entry], deliveries.Content(None, "{}", b"{}"))
