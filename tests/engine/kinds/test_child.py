import pytest

from foliot.common.clock import DAY
from foliot.dispatch.duties.retention import Retention
from foliot.engine import children
from tests.engine.repairing import repair


@pytest.fixture
def family(local, app):
    """A parent's id, and its child's."""
    app.register({"work": None}, workflow="child")
    app.register(
        {"call": {"workflow": {"id": "child", "params_map": {"n": "params.n", "no": "params.no"}}}}
    )
    parent = app.start({"n": 7})
    return parent, child_of(local, app, parent)


def child_of(local, app, parent):
    local.advance()
    return app.run(parent)["steps"]["call"]["childRunId"]


def status(local, app, run_id):
    local.advance()
    return app.run(run_id)["status"]


def test_a_parent_waits_for_its_child_and_gets_its_state(local, app, family):
    parent, child = family
    assert app.run(parent)["steps"]["call"]["waiting"]["reason"] == "child"
    assert [run["id"] for run in app.items("/runs?waitingFor=child")] == [parent]
    assert app.run(child)["parent"] == {"runId": parent, "step": "call", "index": None}
    assert local.pushed("work")["params"] == {"n": 7}
    local.complete("work", state={"done": True})
    assert status(local, app, parent) == "completed"
    assert app.run(parent)["steps"]["call"]["output"] == {"runId": child, "state": {"done": True}}


def test_redriving_the_parent_redrives_a_failed_child(local, app, family):
    parent, child = family
    local.fail("work")
    assert status(local, app, parent) == "failed"
    assert app.run(parent)["error"]["class"] == "child_failed"
    repair(app, parent, "redrive")
    assert local.pushed("work")["runId"] == child
    local.complete("work")
    assert status(local, app, parent) == "completed"


def test_a_repaired_child_never_reopens_its_parent_but_is_adopted(local, app, family):
    parent, child = family
    repair(app, child, "cancel")
    assert status(local, app, parent) == "failed"
    repair(app, child, "skip", step="work")
    assert status(local, app, parent) == "failed"
    repair(app, parent, "redrive")
    assert (status(local, app, parent), child_of(local, app, parent)) == ("completed", child)


@pytest.mark.parametrize("action", ["cancel", "skip", "rewind"])
def test_an_open_child_is_cancelled_and_only_rewind_starts_another(local, app, family, action):
    parent, child = family
    repair(app, parent, action, **({} if action == "cancel" else {"step": "call"}))
    assert app.run(child)["status"] == "cancelled"
    assert (child_of(local, app, parent) != child) == (action == "rewind")


def test_children_are_purged_with_their_root_and_not_alone(local, app, family):
    parent, child = family
    repair(app, parent, "cancel")
    app.delete(f"/runs/{child}").expect(409)
    repair(app, child, "redrive")
    app.delete(f"/runs/{parent}").expect(409)
    repair(app, child, "cancel")
    app.delete(f"/runs/{parent}").expect(204)
    app.get(f"/runs/{child}").expect(404)


def test_each_item_may_be_a_child_up_to_the_limit_on_descendants(local, app, monkeypatch):
    monkeypatch.setattr(children, "MAX_DESCENDANTS", 2)
    app.register({"work": None}, workflow="child")
    call = {
        "for_each": "params.list",
        "workflow": {"id": "child", "params_map": {"sku": "item.sku"}},
    }
    app.register({"call": call})
    parent = app.start({"list": [{"sku": sku} for sku in "abc"]})
    assert [task["params"] for task in local.pushes()] == [{"sku": "a"}, {"sku": "b"}]
    local.complete("work", "work")
    assert status(local, app, parent) == "failed"
    assert "2 descendants" in app.run(parent)["error"]["message"]


def test_a_run_that_calls_itself_under_one_key_stops_at_the_depth_limit(local, app):
    app.register({"call": {"workflow": {"id": "flow"}}}, concurrency={"limit": 1})
    root = app.start()
    assert status(local, app, root) == "failed"
    assert "10 deep" in app.run(root)["error"]["message"]
    assert len(app.items("/runs")) == 11


@pytest.mark.parametrize(
    ("child", "error"), [("absent", "spawn_failed"), ("strict", "invalid_input")]
)
def test_a_child_that_cannot_start_fails_the_step(local, app, child, error):
    app.register({"work": None}, workflow="strict", params_schema={"required": ["n"]})
    app.register({"call": {"workflow": {"id": child}}})
    parent = app.start()
    local.advance()
    assert app.run(parent)["error"]["class"] == error


def test_retention_takes_a_family_by_its_root(local, app, family):
    parent, child = family
    retention = Retention(local.store, local.engine, local.services.settings)
    local.complete("work")
    local.now += 31 * DAY
    retention.tick()
    assert app.run(child)["status"] == "completed"

    local.advance()
    repair(app, child, "rewind", step="work")
    local.now += 31 * DAY
    retention.tick()
    assert app.run(parent)["status"] == "completed"

    local.complete("work")
    retention.tick()
    assert app.items("/runs") == []
