"""What a step is given, and what comes of returning and of each error."""

import re
from datetime import datetime, timedelta

import pytest

from tests.conformance.apps import eventually, task_body

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"


@pytest.fixture(params=["push", "pull"])
def app(request, shared_app, sdk):
    return shared_app(sdk, request.param)


def test_values_arrive_and_return_exactly(app):
    params = {
        "integers": [2**53 - 1, 2**53, 2**53 + 1, -(2**63), 10**30],
        "floats": [0.1, 1e18, 1.5e300],
        "text": ["9007199254740993", 'Zoë 😀 "\\ \u2028'],
        "__proto__": {"constructor": None},
    }
    echoed = app.do("echo", params)["output"]["params"]
    assert repr(echoed) == repr(params)


def test_a_task_has_its_item_inputs_and_trace(app):
    steps = {
        "patch": app.task(),
        "echo": app.task(depends_on="patch", for_each="params.list"),
    }
    app.api.register(steps)
    body = {"workflow": "flow", "params": {"patches": [{"a": 1}], "list": ["x", "y"]}}
    started = app.api.post("/runs", body, {"traceparent": f"00-{TRACE}-00f067aa0ba902b7-01"})
    second = app.api.ended(started.expect(201)["id"])["steps"]["echo"]["output"][1]
    assert (second["item"], second["index"], second["inputs"]) == ("y", 1, {"patch": {"a": 1}})
    assert second["traceparent"].split("-")[1] == TRACE


def test_a_task_has_its_schedules_tick_and_the_links_of_later_waits(handler):
    links = {"name": {"go": "https://foliot.invalid/@link/x"}}
    body = task_body("echo", scheduledAt="1970-01-02T00:00:00.000Z", links=links)
    output = handler.push(body).expect(200)["output"]
    assert (output["scheduledAt"], output["links"]) == (86400, links)


def test_an_undo_is_told_what_it_undoes(app):
    app.api.register({"flaky": app.task(), "echo": app.task(undoes="flaky")})
    undoes = app.api.ended(app.api.start({"failures": 2}))["steps"]["echo"]["output"]["undoes"]
    assert (undoes["step"], undoes["status"]) == ("flaky", "failed")
    assert [call["id"] for call in undoes["calls"]] == [f"{undoes['taskId']}:charge:1"]


def test_a_workflows_own_function_comes_first(app):
    app.api.register({"echo": app.task()}, "special")
    assert app.ended(app.api.start(workflow="special"))["output"] == "special"


def test_patches_add_up_as_the_function_saw_them(handler):
    patches = [{"a": None, "b": {"y": 2}}, {"a": {"new": 1}, "__proto__": {"c": 3}}]
    state = {"a": {"old": 1}, "b": {"x": 1}}
    answer = handler.push(task_body("patch", params={"patches": patches}, state=state)).expect(200)
    assert answer == {
        "output": {"a": {"new": 1}, "b": {"x": 1, "y": 2}, "__proto__": {"c": 3}},
        "state": {"a": {"old": None, "new": 1}, "b": {"y": 2}, "__proto__": {"c": 3}},
    }


@pytest.mark.parametrize(
    ("how", "message"),
    [("fail", "^no stock ☹$"), ("long", "^é.é"), ("not JSON", "step 'stumble' is not JSON")],
)
def test_these_fail_for_good_and_change_no_state(app, how, message):
    run = app.api.ended(app.start("stumble", {"how": how}))
    assert (run["status"], run["steps"]["stumble"]["attempts"], run["state"]) == ("failed", 1, {})
    assert re.search(message, run["error"]["message"])


@pytest.mark.parametrize(
    ("how", "message", "delay"),
    [("retry", "^busy$", 0.2), ("crash", r"^TypeError: oops \(app\.\w+:\d+", 0)],
)
def test_these_are_retried_under_the_same_id(app, how, message, delay):
    run = app.api.ended(app.start("stumble", {"how": how}))
    assert (run["steps"]["stumble"]["output"], run["state"]) == ("recovered", {"attempt": 2})
    assert len({note.split()[0] for note in app.notes(run["id"])}) == 1
    [failure] = [event for event in app.api.history(run["id"]) if "error" in event]
    assert re.search(message, failure["error"]["message"])
    failed_at, retry_at = map(datetime.fromisoformat, (failure["at"], failure["retryAt"]))
    assert retry_at - failed_at >= timedelta(seconds=delay)


def test_a_deferred_task_is_answered_from_elsewhere(app):
    run_id = app.start("stumble", {"how": "defer"})
    task_id, token = eventually(lambda: app.notes(run_id))[0].split()
    app.api.answer({"taskId": task_id, "attemptToken": token}, output="later").expect(200)
    step = app.ended(run_id)
    assert (step["output"], step["attempts"]) == ("later", 1)


def test_an_unknown_step_is_retried_and_the_known_ones_named(handler):
    step = handler.do("toString")
    assert step["attempts"] == 2
    assert re.search("no function for step 'toString'.* echo, ", step["error"]["message"])
