"""Whatever is sent, the reply is no 500, and only a 202 leaves a run."""

import json
from contextlib import closing
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foliot.store.models.runs import Run
from tests.support.forms import short_form_on
from tests.support.local import Local
from tests.triggers.sending import GITHUB, STRIPE, TOKEN, document, mount, newest, set_secret

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)

keys = st.sampled_from(["a", "b", "0", "a.b", "", "\0"])
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
values = st.recursive(
    scalars | st.sampled_from(["\ud800", "\0", 10**400]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
documents = values.map(lambda value: json.dumps(value).encode())
bodies = documents | st.binary() | st.sampled_from([b"[" * 5000, b"1" * 5000, b"1e999"])
paths = st.lists(keys, max_size=3).map(
    lambda segments: "body" + "".join(f"[{json.dumps(key)}]" for key in segments)
)
header_values = st.lists(
    st.sampled_from(["t=", "v1=", "v1,", "v0=", "sha256=", ",", " ", "9" * 10, "ab" * 32])
    | st.text(st.characters(min_codepoint=32, max_codepoint=255), max_size=4),
    max_size=6,
).map("".join)

MODES = {
    "github": (GITHUB, ["X-Hub-Signature-256"]),
    "stripe": (STRIPE, ["Stripe-Signature"]),
    "token": (TOKEN, ["X-Token"]),
    "hmac": (TOKEN | {"mode": "hmac", "timestamp_header": "X-Time"}, ["X-Token", "X-Time"]),
    "slack": (GITHUB | {"mode": "slack"}, ["X-Slack-Signature", "X-Slack-Request-Timestamp"]),
    "standard": (
        GITHUB | {"mode": "standard_webhooks"},
        ["Webhook-Id", "Webhook-Timestamp", "Webhook-Signature"],
    ),
}


@pytest.fixture(scope="module")
def world(make_database):
    with make_database() as environ, closing(Local(environ)) as local:
        local.shop = local.new_app()
        set_secret(local.shop, "whsec_" + "A" * 32)
        for name, (auth, _) in MODES.items():
            mount(local.shop, name, auth=auth)
        yield local


def status_of(local, path, body, headers=None):
    def runs():
        return len(local.store.read(lambda tx: tx.select(Run.select(Run.id))))

    before, status = runs(), local.deliver(path, body, headers).status
    assert runs() - before == (status == 202)
    return status


@seeded
@given(st.sampled_from(["/x", "/hooks", "/hooks/", "/hooks/shop/"]), st.binary() | st.text("/.%a"))
def test_addresses(world, start, rest):
    assert status_of(world, start + quote(rest), {}) == 403


@seeded
@given(st.sampled_from(sorted(MODES)), bodies, st.data())
def test_forged_proofs(world, mode, body, data):
    headers = {name: data.draw(header_values) for name in MODES[mode][1]}
    assert status_of(world, f"/hooks/shop/{mode}", body, headers) == 403
    assert "failed with" not in newest(world.shop)["reason"]


@short_form_on("postgres")
@seeded
@given(
    paths, paths, st.none() | st.tuples(paths, scalars), st.lists(bodies, min_size=1, max_size=3)
)
def test_bodies_under_any_filter_and_mapping(world, event_id, mapped, condition, sent):
    trigger = {"dedup": {"id_from": event_id}, "params_map": {"v": mapped}}
    if condition:
        trigger["filter"] = {"path": condition[0], "value": condition[1]}
    schema = {"properties": {"v": {"not": {"type": "boolean"}}}}
    registered = world.shop.put("/workflows/flow", document(schema=schema, **trigger))
    assert registered.status in (200, 201, 400)
    if registered.status == 400:
        return
    for body in sent:
        assert status_of(world, "/hooks/shop/flow", body) in (200, 202, 400)
        [entry] = world.shop.get("/deliveries?workflow=flow&limit=1").json["items"]
        world.shop.get(f"/deliveries/{entry['id']}").expect(200)
        world.shop.post(f"/deliveries/{entry['id']}/replay").expect(200)
