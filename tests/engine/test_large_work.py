"""Work that is large is done in parts, or refused clearly. The limits are lowered to show it."""

import json

import pytest

from foliot.engine import views
from foliot.engine.repairs import descendants
from foliot.engine.rules import flow
from foliot.engine.values import payloads
from foliot.store.flow import pauses
from foliot.workflows.checker import process
from tests.api.bulk.jobs import Jobs

EMOJI = "\U0001f600"
SLOW = {"properties": {"ids": {"uniqueItems": True}}}


def children(app, run_id):
    return [item["childRunId"] for item in app.items(f"/runs/{run_id}/steps/each/items")]


@pytest.mark.parametrize("dispatch", ["push", "pull"])
def test_a_large_task_arrives_whole_though_the_writer_never_builds_it(local, app, dispatch):
    output, state = EMOJI * 30_000, {"long": "x" * 40_000}
    app.register({"a": None, "b": {"depends_on": ["a"], "dispatch": dispatch}})
    app.start({"text": "y" * 9000})
    local.complete("a", output=output, state=state)
    assert [push.task.body for push in local.held.sent] in ([], [None])
    [task] = local.pushes() + app.claim()
    assert (task["params"], task["state"], task["inputs"]) == (
        {"text": "y" * 9000},
        state,
        {"a": output},
    )


def test_a_large_push_that_a_repair_overtakes_is_not_sent(local, app):
    app.register({"a": None})
    run_id = app.start({"text": "x" * 70_000})
    app.post(f"/runs/{run_id}/cancel").expect(200)
    assert local.pushes() == []


def test_large_pushes_wait_for_bytes_while_small_ones_go(local, app):
    outlet = local.engine.outlet
    outlet.bodies = type(outlet.bodies)(400_000)
    app.register({"each": {"for_each": "params.list"}})
    app.register({"a": None}, "small")
    app.start({"list": [0] * 5, "text": "x" * 100_000})
    app.start(workflow="small")
    assert [task.get("index") for task in local.pushes()] == [0, 1, None]
    local.complete(local.pushed("each", 0))
    assert [task.get("index") for task in local.pushes()] == [1, None, 2]


@pytest.mark.parametrize(
    "last",
    [{}, {"sleep": {"seconds": 0}, "when": [{"path": f"steps.{n}.output", "ne": 1} for n in "ab"]}],
    ids=["task", "conditions"],
)
def test_a_step_that_would_read_too_much_fails_and_names_the_limit(local, app, monkeypatch, last):
    monkeypatch.setattr(payloads, "MAX_INPUT_BYTES", 200)
    app.register({"a": None, "b": None, "last": {"depends_on": ["a", "b"], **last}})
    run_id = app.start()
    local.complete("a", "b", output=EMOJI * 25)
    error = app.run(run_id)["error"]
    assert (error["class"], error["step"]) == ("invalid_input", "last")
    assert "204 bytes of JSON, and the limit is 200" in error["message"]


def test_a_view_leaves_out_the_largest_outputs_which_can_be_read_alone(local, app, monkeypatch):
    monkeypatch.setattr(views, "MAX_VALUE_BYTES", 150)
    outputs = {"large": "x" * 100, "small": "y" * 10, "medium": "z" * 90, "none": None}
    app.register(dict.fromkeys(outputs))
    run_id = app.start()
    for name, output in outputs.items():
        local.complete(name, output=output)
    for run in (app.run(run_id), *app.items("/runs")):
        shown = {name: step["output"] for name, step in run["steps"].items()}
        assert shown == outputs | {"large": None}
        assert [name for name, step in run["steps"].items() if step["outputOmitted"]] == ["large"]
    for name, output in outputs.items():
        assert app.get(f"/runs/{run_id}/steps/{name}/output").expect(200) == {"output": output}
    assert app.get(f"/runs/{run_id}/steps/other/output").expect(404)["error"] == "step_not_found"


def test_a_page_of_large_items_ends_early_and_loses_none(local, app, monkeypatch):
    monkeypatch.setattr("foliot.api.base.paging.FULL_PAGE_BYTES", 100_000)
    app.register({"each": {"for_each": "params.list"}})
    path = f"/runs/{app.start({'list': ['x' * 60_000] * 5})}/steps/each/items"
    assert len(app.get(path).json["items"]) == 2
    assert [item["index"] for item in app.items(path)] == [0, 1, 2, 3, 4]
    assert local.services.replies.held_by(("default",)) == 0


def test_a_change_that_would_open_too_much_goes_on_in_further_changes(local, app, monkeypatch):
    monkeypatch.setattr(flow, "MAX_EFFORT", 30_000)
    app.register({name: {"for_each": "params.list"} for name in "abc"})
    run_id = app.start({"list": list(range(6))})
    assert 0 < len(local.held.sent) < 6
    assert app.run(run_id)["steps"]["c"]["waiting"]["reason"] == "queued"
    assert len(local.pushes()) == 18
    local.complete(*local.pushes(), output=1)
    assert [step["output"] for step in app.run(run_id)["steps"].values()] == [[1] * 6] * 3


@pytest.fixture
def family(local, app, monkeypatch):
    monkeypatch.setattr(descendants, "ROWS_AT_ONCE", 1)
    app.register({"a": None}, "child")
    app.register({"each": {"for_each": "params.list", "workflow": {"id": "child"}}}, concurrency={})
    run_id = app.start({"list": [0] * 3})
    local.advance()
    app.post(f"/runs/{run_id}/cancel").expect(200)
    statuses = sorted(app.run(child)["status"] for child in children(app, run_id))
    assert statuses == ["cancelled", "running", "running"]
    return run_id


def test_many_children_are_cancelled_soon_and_keep_their_parents_place(local, app, family):
    next_run, pushes = app.start({"list": []}), local.pushes()
    assert {app.run(child)["status"] for child in children(app, family)} == {"cancelled"}
    for task in pushes:
        local.advance()
        assert app.run(next_run)["status"] == "running"
        local.complete(task)
    local.advance()
    assert app.run(next_run)["status"] == "completed"


def test_a_child_is_cancelled_later_though_its_step_is_pending_again(local, app, monkeypatch):
    monkeypatch.setattr(descendants, "ROWS_AT_ONCE", 0)
    app.register({"a": None}, "child")
    sub = {"workflow": {"id": "child"}}
    app.register({"sub": sub})
    run_id = app.start()
    local.advance()
    child = app.run(run_id)["steps"]["sub"]["childRunId"]
    app.register({"first": None, "sub": sub | {"depends_on": "first"}})
    app.post(f"/runs/{run_id}/redrive", {"version": "latest"}).expect(200)
    local.advance()
    assert app.run(child)["status"] == "cancelled"


def test_a_redrive_that_comes_before_they_are_cancelled_ends_well(local, app, family):
    app.post(f"/runs/{family}/redrive").expect(200)
    while pushes := local.pushes():
        local.complete(*pushes)
    assert app.run(family)["status"] == "completed"


def test_a_pause_and_a_resume_reach_many_tasks_in_parts(local, app, monkeypatch):
    monkeypatch.setattr(pauses, "TASKS_AT_A_TIME", 2)
    app.register({"a": {"dispatch": "pull"}})
    for _ in range(5):
        app.start()

    def paused():
        return len(app.items("/runs?waitingFor=paused"))

    for action, at_once, in_the_end in (("pause", 2, 5), ("resume", 3, 0)):
        app.post(f"/workflows/flow/steps/a/{action}").expect(200)
        assert paused() == at_once
        local.advance()
        assert paused() == in_the_end
    assert len(app.claim(max=10)) == 5


@pytest.fixture
def slow_checks(local, monkeypatch):
    """The parameters of each check that was done elsewhere, none of them inside a write."""
    done = []

    def check(schema, params):
        assert local.store.write(lambda tx: True)  # Inside a write, this would wait for ever.
        ids = json.loads(params)["ids"]
        done.append(len(ids))
        return None if len(set(ids)) == len(ids) else "/ids must NOT have duplicate items"

    monkeypatch.setattr(process, "problem_elsewhere", check)
    return done


def test_slow_checks_of_children_are_done_outside_the_writer(local, app, slow_checks):
    app.register({"a": None}, "child", params_schema=SLOW, key="params.ids.1")
    child = {"id": "child", "params_map": {"ids": "item"}}
    app.register({"each": {"for_each": "params.lists", "workflow": child}})
    run_id = app.start({"lists": [list(range(2000)), [*range(2000), 0]]})
    assert len(local.pushed("a")["params"]["ids"]) == 2000
    good, bad = app.items(f"/runs/{run_id}/steps/each/items")
    assert app.run(good["childRunId"])["key"] == "1"
    assert bad["error"]["message"].endswith("/ids must NOT have duplicate items")
    assert sorted(slow_checks) == [2000, 2001]


@pytest.mark.parametrize("in_bulk", [False, True])
def test_so_are_those_of_a_change_of_version(local, app, slow_checks, in_bulk):
    app.register({"a": None})
    runs = [app.start({"ids": ids}) for ids in (list(range(2000)), [*range(2000), 0])]
    app.register({"a": None}, params_schema=SLOW)
    if in_bulk:
        Jobs(local, app).do("redrive", runIds=runs, args={"version": 2})
    else:
        answers = [app.post(f"/runs/{run_id}/redrive", {"version": 2}) for run_id in runs]
        assert [answer.status for answer in answers] == [200, 409]
    assert [app.run(run_id)["version"] for run_id in runs] == [2, 1]
    assert sorted(slow_checks) == [2000, 2001]
