import pytest

from foliot.dispatch.duties.retention import Retention
from foliot.store.models.calls import StepCall
from tests.engine.calls.talking import call, hand_back, listed, seen, signal
from tests.engine.repairing import refused, repair

FATAL = {"message": "no", "retryable": False}


@pytest.fixture
def run_id(app):
    app.register({"f": {"signals": "go"}, "after": {"depends_on": "f"}})
    return app.start()


def fail_on(local, name):
    local.reply("f", 500, {"error": FATAL | {"call": call(name)}})


def test_rewind_drops_a_call_and_those_after_it(local, app, run_id):
    hand_back(local, "f", *(call(name, output=name) for name in "abc"))
    old = local.pushed("f")
    local.complete(old)
    local.complete("after")
    assert "no call 'z'" in refused(app, run_id, "rewind", 400, step="f", call=call("z"))
    assert repair(app, run_id, "rewind", step="f", call=call("b")) == ["f", "after"]
    task = local.pushed("f")
    assert task["taskId"] != old["taskId"] and task["calls"] == old["calls"][:1]
    hand_back(local, task, call("b", output="again"))
    assert local.pushed("f")["calls"][1]["id"] == f"{task['taskId']}:b:1"
    repair(app, run_id, "rewind", step="f")
    assert "calls" not in local.pushed("f")


def test_redrive_starts_again_what_failed_the_step_and_keeps_a_caught_failure(local, app, run_id):
    nap = call("nap", sleep={"seconds": 60})
    hand_back(local, "f", call("caught", error=FATAL), call("fatal", error=FATAL), nap)
    old = local.pushed("f")
    fail_on(local, "fatal")
    assert listed(app, run_id)[2] == ("nap", "abandoned")
    local.advance(100)
    repair(app, run_id, "redrive")
    task = local.pushed("f")
    assert task["taskId"] == old["taskId"]
    assert seen(task) == [("caught", 1, "failed", None), ("fatal", 1, "due", None)]
    hand_back(local, task, nap)
    local.advance(59)
    assert local.pushes() == []


def test_redrive_reaches_a_calls_child(local, app, run_id):
    app.register({"work": None}, "kid")
    kid = call("kid", workflow={"id": "kid"})
    hand_back(local, "f", kid)
    work = local.pushed("work")
    local.fail(work)
    fail_on(local, "kid")
    repair(app, run_id, "redrive")
    hand_back(local, "f", kid)
    assert local.pushed("work")["taskId"] == work["taskId"]
    local.complete("work")
    assert seen(local.pushed("f"))[0][2] == "completed"


def test_skip_gives_a_call_its_output(local, app, run_id):
    hand_back(local, "f", call("w", wait={"signals": ["go"]}))
    assert "must be null" in refused(app, run_id, "skip", 400, step="f", call=call("w"), output=3)
    repair(app, run_id, "skip", step="f", call=call("w"))
    hand_back(local, "f", call("get", error=FATAL))
    fail_on(local, "get")
    assert repair(app, run_id, "skip", step="f", call=call("get"), output=5) == ["f", "after"]
    assert seen(local.pushed("f")) == [("w", 1, "completed", None), ("get", 1, "completed", 5)]
    assert "has completed" in refused(app, run_id, "skip", step="f", call=call("get"))


def test_one_items_call_is_rewound_alone(local, app):
    app.register({"f": {"for_each": "params.list"}})
    run_id = app.start({"list": [0, 1]})
    for index in (0, 1):
        calls = [call("a", output=1), call("b", output=2)]
        local.complete(local.pushed("f", index), output=index, calls=calls)
    repair(app, run_id, "rewind", step="f", index=1, call=call("b"))
    [task] = local.pushes()
    assert (task["index"], len(task["calls"])) == (1, 1)
    local.complete(task, output="new")
    assert app.run(run_id)["steps"]["f"]["output"] == [0, "new"]


def test_a_signal_with_a_wait_id_goes_to_that_wait_or_nowhere(local, app, run_id):
    hand_back(local, "f", *(call("w", n, wait={"signals": ["go"]}) for n in (1, 2)))
    second = app.items(f"/runs/{run_id}/steps/f/calls")[1]["waiting"]["id"]
    signal(app, run_id, "go", waitId=second)
    assert signal(app, run_id, "go", 409, waitId=second)["error"] == "not_waiting"
    assert listed(app, run_id) == [("w", "waiting"), ("w", "completed")]
    assert app.run(run_id)["storedSignals"] == []


def test_a_purge_leaves_no_call(local, app, run_id):
    hand_back(local, "f", *(call("a", n, output=n) for n in range(1, 80)))
    repair(app, run_id, "cancel")
    app.delete(f"/runs/{run_id}").expect(204)
    Retention(local.store, local.engine, local.services.settings).tick()
    assert local.store.read(lambda tx: tx.select(StepCall.select())) == []
