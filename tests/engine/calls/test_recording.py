import pytest

from foliot.engine.calls import recording
from foliot.engine.values import payloads
from tests.engine.calls.talking import call, hand_back, listed, record, seen, signal
from tests.support.databases import connect

F = {"f": {"signals": ["paid", "stop"], "retry": {"max_attempts": 3}}}
BUSY = {"message": "busy"}


@pytest.fixture
def run_id(app):
    app.register(F)
    return app.start()


def step(app, run_id):
    return app.run(run_id)["steps"]["f"]


def test_a_function_is_sent_again_with_its_calls_and_uses_up_no_attempt(local, app, run_id):
    first = local.pushed("f")
    assert "calls" not in first and first["signals"] == ["paid", "stop"]
    for n in range(1, 6):
        hand_back(local, "f", call("page", n, output=n * 10))
    task = local.pushed("f")
    assert (task["taskId"], task["attempt"]) == (first["taskId"], 1)
    assert seen(task) == [("page", n, "completed", n * 10) for n in range(1, 6)]
    assert task["calls"][1]["id"] == f"{task['taskId']}:page:2"
    local.complete(task, output="done", calls=[call("last", output=None)], state={"a": 1})
    run = app.run(run_id)
    assert (run["status"], run["state"]) == ("completed", {"a": 1})
    assert run["steps"]["f"]["calls"] == {"total": 6, "open": 0}
    assert listed(app, run_id)[-1] == ("last", "completed")


def test_a_sleep_keeps_its_time_and_the_function_is_not_stuck(local, app, run_id):
    hand_back(
        local, "f", call("nap", sleep={"seconds": 3600}), call("w", wait={"signals": ["paid"]})
    )
    waiting = step(app, run_id)["waiting"]
    assert (waiting["reason"], waiting["call"]) == ("signal", {"name": "w", "n": 1})
    local.advance(3000)
    assert local.pushes() == [] and not app.run(run_id)["stuck"]
    assert len(app.items("/runs?waitingFor=paid")) == 1
    signal(app, run_id, "paid", payload=7)
    assert seen(local.pushed("f")) == [
        ("w", 1, "completed", {"signal": "paid", "payload": 7}),
        ("nap", 1, "waiting", None),
    ]
    hand_back(local, "f", call("nap", sleep={"seconds": 3600}))
    assert len(app.items("/runs?waitingFor=sleep")) == 1
    local.advance(600)
    assert seen(local.pushed("f"))[1] == ("nap", 1, "completed", None)


def test_a_wait_takes_a_stored_signal_or_times_out(local, app, run_id):
    wait = {"signals": ["paid"], "timeoutSeconds": 5}
    signal(app, run_id, "paid")
    assert signal(app, run_id, "payed", 400)["error"] == "unknown_signal"
    hand_back(local, "f", call("w", wait=wait))
    hand_back(local, "f", call("w", 2, wait=wait))
    local.advance(5)
    assert [each[3] for each in seen(local.pushed("f"))] == [
        {"signal": "paid", "payload": None},
        None,
    ]


def test_a_call_that_ends_during_an_attempt_is_not_missed(local, app, run_id):
    hand_back(local, "f", call("w", wait={"signals": ["paid"]}), call("a", output=1))
    task = local.pushed("f")
    signal(app, run_id, "paid")
    hand_back(local, task, call("w"))
    assert seen(local.pushed("f"))[1][:3] == ("w", 1, "completed")


def test_a_call_that_is_not_listed_is_abandoned_with_its_child(local, app, run_id):
    app.register({"work": None}, "kid")
    hand_back(local, "f", call("kid", workflow={"id": "kid"}), call("nap", sleep={"seconds": 5}))
    local.advance(5)
    hand_back(local, "f", call("later", sleep={"seconds": 5}))
    assert listed(app, run_id) == [("kid", "abandoned"), ("nap", "completed"), ("later", "waiting")]
    assert [run["status"] for run in app.items("/runs?workflow=kid")] == ["cancelled"]


def test_children_give_their_output_or_fail_the_call(local, app, run_id):
    app.register({"work": None}, "kid", output="steps.work.output", key="params.n")
    kids = [call("kid", n, workflow={"id": "kid", "params": {"n": n}}) for n in (1, 2)]
    hand_back(local, "f", *kids, call("none", workflow={"id": "absent"}))
    assert local.pushed("f")["calls"][0]["error"]["class"] == "spawn_failed"
    hand_back(local, "f", call("kid", 1), call("kid", 2))
    one, two = sorted(local.pushes(), key=lambda task: task["params"]["n"])
    assert app.run(two["runId"])["key"] == "2"
    local.complete(two, output="two")
    local.fail(one)
    calls = {each["n"]: each for each in local.pushed("f")["calls"][1:]}
    assert calls[2]["output"] == {"runId": two["runId"], "state": {}, "output": "two"}
    assert (calls[1]["status"], calls[1]["error"]["class"]) == ("failed", "child_failed")


def test_a_run_has_its_own_attempts_and_only_its_failures_make_the_run_stuck(local, app, run_id):
    retry = {"maxAttempts": 4, "backoff": "fixed", "baseDelayMs": 10_000}
    for attempt in (1, 2, 3):
        hand_back(local, "f", call("get", error=BUSY, retry=retry))
        assert step(app, run_id)["waiting"]["reason"] == "retry"
        assert step(app, run_id)["error"]["call"] == {"name": "get", "n": 1}
        assert app.run(run_id)["stuck"] == bool(app.items("/runs?stuck=true")) == (attempt == 3)
        local.advance(12)
        [sent] = local.pushed("f")["calls"]
        assert (sent["status"], sent["attempts"]) == ("due", attempt)
    hand_back(local, "f", call("get", error=BUSY, retry=retry))
    assert seen(local.pushed("f")) == [("get", 1, "failed", None)]
    assert not app.run(run_id)["stuck"]
    local.reply("f", 500, {"error": {"message": "uncaught", "call": call("get")}})
    assert app.run(run_id)["error"]["call"] == {"name": "get", "n": 1}


def test_the_steps_own_failures_count_from_its_last_new_call(local, app, run_id):
    for n in (1, 2, 3):
        local.reply("f", 500, {"error": BUSY, "calls": [call("a", n, output=n)]})
        local.advance(60)
        assert local.pushed("f")["attempt"] == 2
    for _ in range(2):
        hand_back(local, "f", call("a", 1, output=1))  # Nothing new, and nothing to wait for.
        local.advance(60)
    assert app.run(run_id)["error"]["class"] == "invalid_response"


def test_recording_keeps_the_attempt_and_a_repeat_changes_nothing(local, app, run_id):
    task = local.pushed("f")
    record(app, task, call("w", wait={"signals": ["paid"]})).expect(200)
    signal(app, run_id, "paid")
    assert seen(record(app, task).expect(200)) == []  # Only a wait that is listed takes it.
    entries = call("w"), call("a", output=1), call("b", error=BUSY, retry={"baseDelayMs": 0})
    reply, history = record(app, task, *entries).expect(200), app.history(run_id)
    assert reply["proceed"]
    assert [each[:3] for each in seen(reply)] == [
        ("w", 1, "completed"),
        ("a", 1, "completed"),
        ("b", 1, "due"),
    ]
    assert record(app, task, *entries).expect(200) == reply and app.history(run_id) == history
    assert seen(record(app, task, call("a", 2, output=2)).expect(200)) == [("a", 2, "completed", 2)]
    app.post("/workflows/flow/steps/f/pause").expect(200)
    assert not record(app, task, call("a", 3, output=3)).expect(200)["proceed"]
    hand_back(local, task)
    assert step(app, run_id)["waiting"]["reason"] == "paused"
    assert record(app, task, call("a", 4, output=4)).expect(409)["error"] == "stale_attempt"


def test_each_run_is_a_start_under_the_limit(local, app):
    app.register({"f": {"dispatch": "pull", "limit": {"per_second": 1, "concurrency": 1}}})
    app.start()
    [task] = app.claim()
    local.advance(1)
    assert record(app, task, call("a", output=1)).expect(200)["proceed"]
    assert not record(app, task, call("a", 2, output=2)).expect(200)["proceed"]
    app.answer(task, calls=[call("a", 3)], resume=True).expect(200)
    assert app.claim() == []
    local.advance(1)
    assert seen(app.claim()[0])[2] == ("a", 3, "due", None)


def test_a_function_sees_the_state_that_it_was_first_sent(local, app, database):
    app.register({"f": None, "other": None, "third": None})
    run_id = app.start()
    local.complete("other", state={"a": 1})
    hand_back(local, "f", call("x", output=1))
    local.complete("third", state={"a": 2})
    hand_back(local, "f", call("x", 2, output=1))
    assert local.pushed("f")["state"] == {}
    app.patch(f"/runs/{run_id}/state", {"patch": {"a": 3}}).expect(200)
    hand_back(local, "f", call("x", 3, output=1))
    assert local.pushed("f")["state"] == {"a": 3}
    with connect(database) as db:
        assert db.execute("SELECT count(*) FROM kept_state").fetchone() == (0,)


def test_each_item_has_calls_of_its_own(local, app):
    app.register({"f": {"for_each": "params.list", "signals": "go"}})
    run_id = app.start({"list": ["a", "b"]})
    for index in (1, 0):
        hand_back(local, local.pushed("f", index), call("w", wait={"signals": ["go"]}))
        local.advance(1)
    signal(app, run_id, "go")
    assert [task["index"] for task in local.pushes()] == [1]
    assert listed(app, run_id, query="&index=0") == [("w", "waiting")]
    app.get(f"/runs/{run_id}/steps/f/calls").expect(400)


@pytest.mark.parametrize(
    ("entry", "error_class", "remedy"),
    [
        (call("a", sleep={"seconds": 1}), "call_mismatch", "'a' number 1 was recorded as a run"),
        (call("w", wait={"signals": ["typo"]}), "unknown_signal", "Add it to 'signals'"),
        (call("b", output="x" * 200), "output_too_large", "Return less"),
        (call("l", links={"signals": ["paid"]}), "invalid_input", "FOLIOT_PUBLIC_URL"),
    ],
)
def test_a_mistake_fails_the_step_for_good(
    local, app, run_id, monkeypatch, entry, error_class, remedy
):
    monkeypatch.setattr(payloads, "MAX_CALL_BYTES", 100)
    hand_back(local, "f", call("a", output=1))
    assert remedy in record(app, local.pushed("f"), entry).expect(409)["message"]
    assert app.run(run_id)["error"]["class"] == error_class
    assert listed(app, run_id) == [("a", "completed")]
    assert step(app, run_id)["calls"] == {"total": 1, "open": 0}


def test_the_number_of_calls_has_a_limit(local, app, run_id, monkeypatch):
    monkeypatch.setattr(recording, "MAX_CALLS", 2)
    hand_back(local, "f", *(call("a", n, output=n) for n in (1, 2, 3)))
    assert "more than 2 calls" in app.run(run_id)["error"]["message"]


@pytest.mark.parametrize(
    "calls",
    [
        {},
        [call("a", 0)],
        [call("a\n")],
        [call("a", output=1, sleep={"seconds": 1})],
        [call("a", sleep={"until": "soon"})],
        [call("a", outptu=1)],
    ],
)
def test_entries_that_cannot_be_read_are_refused(local, app, run_id, calls):
    task = local.pushed("f")
    assert "calls" in app.answer(task, "calls", calls=calls).expect(400)["fields"]
    local.complete(task, calls=calls, resume=True)
    assert app.run(run_id)["error"]["class"] == "invalid_response"


def test_taking_turns_at_abandoning_two_calls_is_no_progress(local, app, run_id):
    for name in "ababa":
        hand_back(local, "f", call(name))
        local.advance(60)
    assert app.run(run_id)["error"]["class"] == "invalid_response"
