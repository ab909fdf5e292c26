"""Labels: where they come from, and finding runs by them."""

from urllib.parse import urlencode

import pytest

from foliot.store.search import label_search
from tests.api.bulk.jobs import Jobs

WAITS = {"a": {"wait": {"signal": "go"}}}
LABELS = {"order": "params.order.id", "plan": "params.plan"}


def found(client, *labels, **more):
    query = urlencode({"label": labels, "limit": 2, **more}, doseq=True)
    return [run["id"] for run in client.items(f"/runs?{query}")]


@pytest.mark.parametrize(
    ("value", "text"),
    [(7, "7"), (1.5, "1.5"), (True, "true"), ("a:b, é\0'%", "a:b, é\0'%"), ("x" * 3000, None)],
    ids=["integer", "number", "boolean", "odd text", "long text"],
)
def test_a_label_is_text(app, value, text):
    app.register(WAITS, labels=LABELS)
    run = app.post("/runs", {"workflow": "flow", "params": {"plan": value}}).expect(201)
    assert run["labels"] == {"plan": text or "x" * 1000 + "…"}
    assert found(app, f"plan:{text or value}") == [run["id"]]
    assert found(app, f"plan:{text or value}x") == found(app, f"order:{text or value}") == []


@pytest.mark.parametrize("value", [None, "", [1], {"a": 1}])
def test_other_values_give_no_label(app, value):
    app.register(WAITS, labels=LABELS)
    assert app.run(app.start({"plan": value, "order": 1}))["labels"] == {}


@pytest.mark.parametrize("few", [200, 1], ids=["rare", "common"])
def test_a_label_and_an_idempotency_key_must_both_match(app, monkeypatch, few):
    monkeypatch.setattr(label_search, "_FEW", few)
    app.register(WAITS, labels=LABELS)
    runs = [app.start({"plan": "a"}, idempotencyKey=key) for key in ("k1", "k2", None)]
    assert found(app, "plan:a", idempotencyKey="k1") == runs[:1]
    assert found(app, "plan:a", idempotencyKey="k3") == []
    assert found(app, "plan:b", idempotencyKey="k1") == []


def test_children_and_scheduled_runs_have_labels(local, app):
    schedule = {"cron": "* * * * *", "params": {"plan": "nightly"}}
    app.register(WAITS, labels=LABELS, schedule=schedule)
    app.register({"sub": {"workflow": {"id": "flow", "params_map": {"order": "params.o"}}}}, "top")
    app.start({"o": {"id": 7}}, "top")
    local.advance(60)
    labels = [run["labels"] for run in app.items("/runs?workflow=flow")]
    assert sorted(labels, key=str) == [{"order": "7"}, {"plan": "nightly"}]


@pytest.mark.parametrize("few", [200, 1], ids=["rare", "common"])
def test_finding_by_labels_with_other_filters_and_across_apps(local, app, monkeypatch, few):
    monkeypatch.setattr(label_search, "_FEW", few)
    other = local.new_app("other")
    runs = []
    for owner, order, plan in [
        (app, 1, "a"),
        (other, 1, "a"),
        (app, 2, "a"),
        (app, 1, "b"),
        (app, 1, "a"),
    ]:
        owner.register(WAITS, labels=LABELS)
        runs.insert(0, owner.start({"order": {"id": order}, "plan": plan}))
    newest, of_b, second, others, oldest = runs
    assert found(app, "plan:a") == [newest, second, oldest]
    assert found(app, "plan:a", "order:1") == [newest, oldest]
    assert found(app, "plan:a", "plan:b") == []
    assert found(local, "order:1") == [newest, of_b, others, oldest]
    assert found(local.using(other.key), "order:1") == [others]

    Jobs(local, app).do("cancel", filter={"label": ["plan:a", "order:1"]})
    assert found(app, "plan:a", status="cancelled") == [newest, oldest]
    assert found(app, "plan:a", status="running") == [second]
    Jobs(local, app).do("purge", filter={"label": {"order": 1}, "status": "cancelled"})
    assert found(local, "order:1") == [of_b, others]


def test_a_run_keeps_its_labels_on_a_later_version(local, app):
    app.register({"a": None}, labels=LABELS)
    run_id = app.start({"plan": "a"})
    local.fail("a")
    app.register({"a": None})
    local.advance(1)
    app.post(f"/runs/{run_id}/redrive", {"version": "latest"}).expect(200)
    assert app.run(run_id)["labels"] == {"plan": "a"}


@pytest.mark.parametrize("label", ["", "plan", "plan:", ":a", "plan=a", [], [1], {"a": None}])
def test_a_filter_that_names_no_label_is_refused(app, label):
    if isinstance(label, str):
        assert "NAME:VALUE" in app.get(f"/runs?label={label}").expect(400)["message"]
    app.post("/bulk-jobs", {"action": "cancel", "filter": {"label": label}}).expect(400)
