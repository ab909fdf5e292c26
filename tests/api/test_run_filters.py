"""Finding runs."""

import random
from urllib.parse import urlencode

import pytest

from foliot.common.clock import format_time
from foliot.store.models.tenants import App
from foliot.store.search import run_search
from tests.support.databases import READONLY_TOKEN

PULL = {"dispatch": "pull"}
SLOW_RETRY = {"retry": {"backoff": "fixed", "base_delay_ms": 10_000}}


def found(client, **filters):
    return [run["id"] for run in client.items(f"/runs?{urlencode(filters)}")]


def test_by_status_and_workflow(local, app):
    app.register({"a": None})
    app.register({"a": PULL}, "other")
    completed = app.start()
    local.complete("a")
    failed = app.start()
    local.fail("a")
    cancelled, running = app.start(workflow="other"), app.start(workflow="other")
    app.post(f"/runs/{cancelled}/cancel").expect(200)
    app.delete("/workflows/flow").expect(204)

    assert found(app) == [running, cancelled, failed, completed]
    assert found(app, status="completed") == [completed]
    assert found(app, status="failed,running,failed", limit=1) == [running, failed]
    assert found(app, status="completed,cancelled", limit=1) == [cancelled, completed]
    assert found(app, workflow="flow") == [failed, completed]
    assert found(app, workflow="flow", status="failed,running") == [failed]
    assert found(app, workflow="Flow") == found(app, status="failed", stuck="true") == []
    for query in ("status=faild", "staus=failed", "stuck=maybe", "createdAfter=2027-03-01"):
        assert app.get(f"/runs?{query}").expect(400)["message"].startswith(query[:5])


def test_keys_match_exactly_whatever_they_hold(local, app):
    other = local.new_app("other")
    for client, workflow in ((app, "flow"), (app, "twin"), (other, "flow")):
        client.register({"a": PULL}, workflow, key="params.order")
    for key in ("o%", "o_", "o1", "O1", "o\0", "o'\"\\", "é☃", "o" * 1000):
        first, twin, foreign = (
            client.start({"order": key}, workflow, idempotencyKey=f"{key[:999]}!")
            for client, workflow in ((app, "flow"), (app, "twin"), (other, "flow"))
        )
        for by in ({"key": key}, {"idempotencyKey": f"{key[:999]}!"}):
            assert found(app, **by, limit=1) == [twin, first]
            assert found(app, **by, workflow="flow") == [first]
            assert found(app, **by, status="failed") == []
            assert found(local, **by) == [foreign, twin, first]
    assert found(app, key="o1", idempotencyKey="O1!") == []
    assert [app.start({"order": 102})] == found(app, key="102")


def test_error_text_is_only_text(app):
    app.register({"a": PULL})
    messages = [
        "100% full",
        "100 x full",
        "a_b",
        "axb",
        "it's",
        'said "no"',
        "nul\0byte",
        "C:\\new",
    ]
    runs = {}
    for message in [*messages, "one\nope"]:
        runs[message] = app.start()
        [task] = app.claim()
        app.answer(task, "fail", error={"message": message, "retryable": False}).expect(200)
    for text, message in [
        ("0% F", "100% full"),
        ("%", "100% full"),
        ("_", "a_b"),
        ("'", "it's"),
        ('"no"', 'said "no"'),
        ("l\0b", "nul\0byte"),
        ("\\", "C:\\new"),
        ("\\n", "C:\\new"),
        ("e\no", "one\nope"),
    ]:
        assert found(app, errorContains=text) == [runs[message]], text
    assert found(app, errorContains="nope") == found(app, errorContains="u0000") == []
    for name in ("workflow", "step", "errorClass", "waitingFor"):
        for text in ("%", "_", "\0", "'", "\\"):
            assert found(app, **{name: text}) == []


def test_by_step_and_error(local, app):
    app.register({"a": SLOW_RETRY, "b": {"depends_on": ["a"], "continue_on_error": True}})
    failed = app.start()
    local.fail("a", "no stock")
    retrying = app.start()
    local.reply("a", 503, b"<h1>Maintenance</h1>")
    tolerated = app.start()
    local.complete("a")
    local.fail("b", "no stock")
    at_b = app.start()
    local.complete("a")

    assert found(app, step="a") == found(app, errorClass="handler_error") == [retrying, failed]
    assert found(app, step="a", status="failed") == found(app, errorContains="STOCK") == [failed]
    assert found(app, errorContains="maintenance") == [retrying]
    assert found(app, step="b") == [at_b]
    assert found(app, step="b", errorClass="handler_error") == []
    assert found(app, errorContains="stock", status="completed") == [tolerated]

    bare = local.new_app("bare", handler_url=None)
    bare.register({"a": None})
    unspawned = bare.start()
    assert found(local, errorClass="spawn_failed", errorContains="handlerBaseUrl") == [unspawned]


def test_stuck_and_waiting_for_agree_with_each_runs_view(local, app):
    app.register(
        {"a": SLOW_RETRY | {"timeout_seconds": 3600}, "z": {"depends_on": ["a"]}}, "pushed"
    )
    app.register({"a": PULL | SLOW_RETRY, "b": PULL}, "pulled")
    app.register({"a": {"sleep": {"seconds": 900}}, "z": {"depends_on": ["a"]}}, "asleep")
    app.register({"b": {"wait": {"signal": ["go", "go_on"]}}}, "waiting")
    app.register({"a": None}, "held")
    app.post("/workflows/held/steps/a/pause").expect(200)
    seen = set()

    def compare():
        runs = app.items("/runs")
        for stuck in (True, False):
            assert found(app, stuck=stuck) == [run["id"] for run in runs if run["stuck"] == stuck]
        assert app.get("/health").json["stuck"] == sum(run["stuck"] for run in runs)
        reasons = {
            (run["id"], name, reason)
            for run in runs
            for name, step in run["steps"].items()
            if step["waiting"]
            for reason in (step["waiting"]["reason"], *step["waiting"].get("signals", ()))
        }
        seen.update(reason for *_, reason in reasons)
        seen.update(f"stuck {run['workflow']}" for run in runs if run["stuck"])
        for reason in {reason for *_, reason in reasons} | {"retry", "GO", "g_", "go go_on"}:
            assert set(found(app, waitingFor=reason)) == {r[0] for r in reasons if r[2] == reason}
            for step in "az":
                expected = {r[0] for r in reasons if r[1:] == (step, reason)}
                assert set(found(app, waitingFor=reason, step=step)) == expected, (step, reason)

    for workflow in ("pushed", "pulled", "asleep", "waiting", "held"):
        app.start(workflow=workflow)
    for _ in range(3):
        local.fail("a", retryable=True)
        [task] = app.claim(steps=["a"])
        app.answer(task, "fail", error={"message": "no"}).expect(200)
        compare()
        local.now += 12_000
    compare()
    local.now += 300_000 - 36_001
    compare()
    local.advance(0.001)
    compare()
    assert seen == {
        *("dependencies", "queued", "worker", "retry", "sleep", "signal", "paused", "go", "go_on"),
        *("stuck pushed", "stuck pulled", "stuck held"),
    }
    assert len(found(app, stuck=True, step="b")) == 1


@pytest.mark.parametrize("older_are_read_by", [0, 1])
def test_time_ranges_leave_out_both_ends(local, app, monkeypatch, older_are_read_by):
    shorter = lambda tx, *choices: choices[older_are_read_by]  # noqa: E731
    monkeypatch.setattr(run_search.run_indexes, "shorter", shorter)
    chance, start = random.Random(1), local.now
    for client in (app, other := local.new_app("other")):
        client.register({"a": None})
    for _ in range(20):
        local.now += chance.randrange(2)
        chance.choice([app, app, other]).start()
        if chance.random() < 0.7:
            chance.choice([local.complete, local.fail])(chance.choice(local.pushes()))
    runs = local.items("/runs")

    def holds(run, name, at):
        value = run["createdAt" if name.startswith("created") else "endedAt"]
        return value is not None and (value > at if name.endswith("After") else value < at)

    for _ in range(40):
        names = ["createdAfter", "createdBefore", "endedAfter", "endedBefore"]
        times = {
            name: format_time(chance.randint(start - 1, local.now + 1))
            for name in chance.sample(names, chance.randint(1, 3))
        }
        status = chance.choice(["completed,failed,running", "completed", "failed"])
        client = chance.choice([app, local])
        assert found(client, **times, status=status, limit=3) == [
            run["id"]
            for run in runs
            if all(holds(run, *pair) for pair in times.items())
            and run["status"] in status
            and (client is local or run["appId"] == app.id)
        ], times


@pytest.mark.parametrize("one_by_one", [1, 100])
def test_the_list_over_apps_shows_what_is_in_reach(local, app, monkeypatch, one_by_one):
    monkeypatch.setattr(run_search, "_MAX_APPS_ONE_BY_ONE", one_by_one)
    apps = [app, local.new_app("second"), local.new_app("third")]
    for client in apps:
        client.register({"a": PULL})
    runs = [client.start() for client in apps * 2][::-1]
    local.now += 300_000
    for filters in ({}, {"stuck": "true"}, {"workflow": "flow"}, {"status": "running,failed"}):
        assert found(local.using(READONLY_TOKEN), **filters, limit=4) == runs
        assert found(local.using(app.key), **filters) == [runs[2], runs[5]]

    def among(*names):
        reach, anything = App.select(App.id).where(App.id.in_(names)), run_search.RunFilter()
        rows = local.store.read(
            lambda tx: run_search.search(tx, reach, anything, before=None, limit=3)
        )
        return [row.uuid for row in rows]

    assert among("second", "third") == [runs[0], runs[1], runs[3]]
    assert among("none") == []


def test_pages_hold_still_while_runs_come_and_go(local, app):
    app.register({"a": PULL})
    runs = [app.start() for _ in range(5)][::-1]
    cursor = app.get("/runs?limit=2").json["nextCursor"]
    app.start()
    app.post(f"/runs/{runs[1]}/cancel").expect(200)
    app.delete(f"/runs/{runs[1]}").expect(204)
    page = app.get(f"/runs?limit=3&cursor={cursor}").expect(200)
    assert ([run["id"] for run in page["items"]], page["nextCursor"]) == (runs[2:], None)

    local.new_app("other")
    for path in ("/runs", "/apps/other/runs", "/apps/shop/bulk-jobs"):
        assert list(local.get(f"{path}?cursor={cursor}").expect(400)["fields"]) == ["cursor"]
    for garbage in ("x", "%00", "%C3%A9", cursor[:-4]):
        assert app.get(f"/runs?cursor={garbage}").status == 400
