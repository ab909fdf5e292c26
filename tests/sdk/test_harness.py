import json
import os
from datetime import UTC, datetime, timedelta

import pytest
from gevent import monkey

from foliot_sdk import Conflict, Defer, Retry, Steps

MODES = {
    "github": {},
    "stripe": {},
    "slack": {},
    "standard_webhooks": {},
    "hmac": {"header": "X-Signature"},
    "shared_secret": {"header": "X-Token"},
}


@pytest.fixture
def steps():
    return Steps()


@pytest.fixture
def load(foliot, tmp_path):
    def load(graph, steps=None, id="flow", **more):
        (file := tmp_path / f"{id}.json").write_text(json.dumps({"id": id, "steps": graph, **more}))
        foliot.load(file, steps=steps)

    return load


def trigger(mode, **more):
    auth = {"mode": mode, "secret_from": "HARNESS_SECRET", **MODES[mode]}
    return {"type": "webhook", "auth": auth, "params_map": {"n": "body.n"}, **more}


@pytest.mark.parametrize("mode", MODES)
def test_a_delivery_is_signed_by_its_mode(foliot, load, steps, mode):
    steps.step("echo")(lambda task: task.params["n"])
    load({"echo": {}}, steps, trigger=trigger(mode))
    delivered = foliot.deliver("flow", {"n": "é"})
    assert (delivered.status, delivered.reply["status"]) == (202, "accepted")
    assert (delivered.run.status, delivered.run.steps["echo"].output) == ("completed", "é")
    assert "HARNESS_SECRET" not in os.environ and not monkey.is_anything_patched()


def test_the_triggers_own_checks_apply(foliot, load, tmp_path):
    rules = {"filter": {"path": "body.n", "value": "1"}, "dedup": {"id_from": "headers.x-id"}}
    load({"a": {}}, trigger=trigger("hmac", **rules))
    (file := tmp_path / "payload").write_text('{"n": 1}')
    first = foliot.deliver("flow", file, {"X-Id": "1"}).run
    assert foliot.deliver("flow", b'{"n": 1}', {"X-Id": "1"}).reply["status"] == "deduplicated"
    assert foliot.deliver("flow", {"n": 1}).run != first
    assert foliot.deliver("flow", {"n": 1}, {"X-Signature": "00"}).status == 403
    with pytest.raises(AssertionError, match=r"started no run: 200 .*ignored"):
        _ = foliot.deliver("flow", {"n": 2}).run
    outcomes = {entry["outcome"] for entry in foliot.client.list_deliveries()}
    assert outcomes == {"accepted", "deduplicated", "forbidden", "ignored"}


def test_a_jump_visits_timers_retries_and_ticks_in_order(foliot, load, steps):
    visits, start = [], foliot.now

    @steps.step
    def note(task):
        visits.append((task.workflow, (foliot.now - start) / timedelta(hours=1)))
        if task.workflow == "retrying" and task.attempt < 3:
            raise Retry(after=20 * 3600)

    sleep = {"nap": {"sleep": {"seconds": 30 * 3600}}, "note": {"depends_on": ["nap"]}}
    load(sleep, steps, "sleeping")
    load({"note": {"dispatch": "pull", "retry": {"max_delay_ms": 86_400_000}}}, steps, "retrying")
    load(
        {"note": {}}, steps, "ticking", schedule={"cron": "0 3 * * *", "timezone": "Europe/Berlin"}
    )
    foliot.start("sleeping"), foliot.start("retrying")
    foliot.advance(days=3)
    assert visits == [
        ("retrying", 0),
        ("ticking", 2),
        ("retrying", 20),
        ("ticking", 26),
        ("sleeping", 30),
        ("retrying", 40),
        ("ticking", 50),
    ]
    assert foliot.now == datetime(2030, 1, 4, tzinfo=UTC)
    assert [run.status for run in foliot.runs()] == ["completed"] * 5
    with pytest.raises(ValueError, match="only moves forward"):
        foliot.advance(to=start)


@pytest.mark.parametrize("dispatch", ["push", "pull"])
def test_steps_are_answered_by_hand(foliot, load, dispatch):
    each = {"dispatch": dispatch, "depends_on": ["a"], "for_each": "steps.a.output"}
    load({"a": {"dispatch": dispatch}, "each": each})
    run = foliot.start("flow", {"n": 1})
    assert run.steps["a"].tasks[0].params == {"n": 1}
    run.steps["a"].complete(["x", "y"], state={"seen": True})
    with pytest.raises(AssertionError, match="no attempt out"):
        run.steps["a"].complete()
    run.steps["each"].complete("done", index=1)
    run.steps["each"].fail("broken", index=0)
    assert (run.status, run.state) == ("failed", {"seen": True})
    assert run.steps["each"].output == [None, "done"]
    assert "each: failed" in repr(run)


def test_steps_are_replaced_held_and_deferred(foliot, load, steps):
    @steps.step
    def defers(task):
        raise Defer

    steps.step("held")(lambda task: "real")
    load(dict.fromkeys(["defers", "held", "fixed", "other", "missing"]), steps)
    foliot.hold("held")
    foliot.replace("fixed", output=7)
    foliot.replace("other", lambda task: task.attempt)
    found = foliot.start("flow").steps
    found["defers"].complete("late")
    assert [found[name].output for name in ("defers", "fixed", "other")] == ["late", 7, 1]
    assert "no function for step 'missing'" in found["missing"].error["message"]
    foliot.advance(seconds=60)
    assert found["held"].error["class"] == "lease_expired"
    with pytest.raises(AssertionError, match="has a step 'typo'"):
        foliot.hold("typo")


def test_an_async_step_may_call_the_api(foliot, load, steps):
    @steps.step
    async def tell(task):
        foliot.client.signal_run(task.run_id, "go", "hello")

    load({"tell": {}, "hold": {"wait": {"signal": "go"}}}, steps)
    run = foliot.start("flow")
    assert (run.status, run.steps["hold"].output["payload"]) == ("completed", "hello")
    with pytest.raises(Conflict):
        run.signal("go")


def test_children_and_repairs_run_to_their_end(foliot, load):
    load({"a": {}}, id="child")
    load({"spawn": {"workflow": {"id": "child"}}})
    parent = foliot.start("flow")
    [child] = foliot.runs(workflow="child")
    child.steps["a"].fail("broken")
    assert parent.error["class"] == "child_failed"
    foliot.replace("a", output=1)
    parent.redrive()
    assert (parent.status, child.status) == ("completed", "completed")


def test_a_bulk_job_keeps_its_pace_on_the_clock(foliot, load):
    load({"hold": {"wait": {"signal": "go"}}})
    runs = [foliot.start("flow") for _ in range(3)]
    job = foliot.client.start_bulk_job("cancel", filter={"waiting_for": "signal"}, per_second=1)
    foliot.advance(seconds=1)
    assert [run.status for run in runs] == ["cancelled", "cancelled", "running"]
    foliot.advance(seconds=1)
    assert foliot.client.get_bulk_job(job["id"])["status"] == "completed"


def test_a_bad_file_fails_the_test_with_its_line(foliot, load):
    with pytest.raises(AssertionError, match=r"no step named 'b' \(line 1\)"):
        load({"a": {"depends_on": ["b"]}})
    with pytest.raises(AssertionError, match="cannot be read"):
        foliot.load("no-such-file.yaml")
