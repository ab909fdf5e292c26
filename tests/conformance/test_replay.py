"""The exact answer to a task that carries calls."""

import pytest

from tests.conformance.apps import task_body


def recorded(name, kind="run", status="completed", output=None, n=1, attempts=0):
    call = {"id": f"first:{name}:{n}", "name": name, "n": n, "kind": kind, "status": status}
    return call | {"output": output, "error": None, "attempts": attempts}


def handed_back(handler, step, *calls, **members):
    answer = handler.push(task_body(step, calls=calls, **members)).expect(200)
    assert answer.keys() == {"calls", "resume"}
    return answer["calls"]


def test_a_recorded_call_returns_its_record_and_is_not_run(handler):
    calls = [recorded("first", output="one"), recorded("second", output=2**64)]
    answer = handler.push(task_body("slow_call", "replayed", calls=calls)).expect(200)
    assert (answer, handler.notes("replayed")) == ({"output": ["one", 2**64]}, [])


def test_a_result_is_handed_back_before_the_code_after_it_starts(handler):
    calls = handed_back(handler, "slow_call", run_id="fresh")
    assert calls == [{"name": "first", "n": 1, "output": "first"}]
    assert handler.notes("fresh") == ["first"]


def test_an_open_call_is_listed_and_not_declared_again(handler):
    calls = handed_back(handler, "loop", recorded("work"), recorded("rest", "sleep", "waiting"))
    assert calls == [{"name": "rest", "n": 1}]


def test_a_run_is_tried_again_only_when_it_is_due_and_keeps_its_key(handler):
    members = {"run_id": "due", "params": {"failures": 0}}
    waiting, due = (recorded("charge", status=each, attempts=1) for each in ("waiting", "due"))
    assert handed_back(handler, "flaky", waiting, **members) == [{"name": "charge", "n": 1}]
    assert handed_back(handler, "flaky", due, **members)[0]["output"] == "charged"
    assert handler.notes("due") == ["first:charge:1 2"]


@pytest.mark.parametrize("order", [["go", "other"], ["other", "go"]])
def test_results_are_released_in_their_recorded_order(handler, order):
    calls = [recorded(name, "wait", output={"signal": name, "payload": None}) for name in order]
    calls += [recorded("after go"), recorded("after other"), recorded("replay", "sleep")]
    assert handler.push(task_body("branches", calls=calls)).expect(200) == {"output": order}


def test_calls_are_known_by_name_so_code_may_change(handler):
    calls = [recorded("removed"), recorded("second", output=2), recorded("first", output=1)]
    assert handler.push(task_body("slow_call", calls=calls)).expect(200) == {"output": [1, 2]}


def test_a_call_that_has_changed_its_kind_fails_the_step(handler):
    answer = handler.push(task_body("slow_call", calls=[recorded("first", "workflow")]))
    error = answer.expect(422)["error"]
    assert error["retryable"] is False
    assert "call 'first' #1 was recorded as a child, and is now a run" in error["message"]


def test_a_long_function_is_handed_back_once_half_its_time_is_gone(shared_app, sdk):
    app = shared_app(sdk, "pull")
    run_id = app.start("long_loop", timeout_seconds=4, retry={"max_attempts": 1})
    assert (app.ended(run_id)["status"], app.notes(run_id)) == ("completed", ["top", "top"])
