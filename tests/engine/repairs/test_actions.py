import pytest

from tests.engine.repairing import refused, repair

ORDER = {
    "reserve": None,
    "ship": {"depends_on": ["reserve"]},
    "notify": {"depends_on": ["ship"]},
    "refund": {"depends_on": ["ship"], "trigger_rule": "one_failed"},
    "report": {"depends_on": ["ship"], "trigger_rule": "all_done"},
}


@pytest.fixture
def failed_order(local, app):
    """Its shipment failed, and its clean-up ran. Returns its id and each step's task id."""
    app.register(ORDER)
    run_id, task_ids = app.start(), {}
    for name in ("reserve", "ship", "refund", "report"):
        task_ids[name] = local.pushed(name)["taskId"]
        (local.fail if name == "ship" else local.complete)(name)
    assert app.run(run_id)["status"] == "failed"
    return run_id, task_ids


def test_redrive_runs_the_failed_step_and_decides_its_followers_again(local, app, failed_order):
    run_id, task_ids = failed_order
    assert repair(app, run_id, "redrive", reason="carrier is back") == ["ship", "notify", "report"]
    event = app.history(run_id)[-1]
    assert (event["type"], event["actor"], event["reason"]) == (
        "run_redriven",
        "ops",
        "carrier is back",
    )

    ship = local.pushed("ship")
    assert (ship["taskId"], ship["attempt"]) == (task_ids["ship"], 1)
    local.complete(ship)
    assert local.pushed("report")["taskId"] != task_ids["report"]
    local.complete("notify", "report")
    run = app.run(run_id)
    assert (run["status"], run["error"]) == ("completed", None)
    assert run["steps"]["refund"]["status"] == "skipped"
    assert "completed" in refused(app, run_id, "redrive")


def test_redrive_leaves_a_failure_that_was_allowed(local, app):
    app.register({"optional": {"continue_on_error": True}, "needed": None})
    run_id = app.start()
    local.fail("optional")
    local.fail("needed")
    assert repair(app, run_id, "redrive") == ["needed"]


def test_redrive_makes_a_retry_due_at_once(local, app):
    app.register({"a": {"retry": {"base_delay_ms": 60_000}}})
    run_id = app.start()
    local.reply("a", 500)
    assert repair(app, run_id, "redrive") == ["a"]
    assert local.pushed("a")["attempt"] == 2


def test_a_cancel_that_comes_first_wins(local, app):
    app.register({"a": None})
    run_id = app.start()
    task = local.pushed("a")
    assert repair(app, run_id, "cancel") == []
    local.complete(task, output="late")
    assert "cancelled" in app.answer(task).expect(409)["message"]
    run = app.run(run_id)
    assert (run["status"], run["steps"]["a"]["output"]) == ("cancelled", None)

    assert repair(app, run_id, "redrive") == ["a"]
    assert local.pushed("a")["taskId"] == task["taskId"]


def test_an_answer_that_comes_first_wins(local, app):
    app.register({"a": None})
    run_id = app.start()
    local.complete("a")
    assert "it is completed" in refused(app, run_id, "cancel")


def test_rewind_runs_a_step_and_all_after_it_as_new_tasks(local, app):
    app.register({"a": None, "b": {"depends_on": "a"}, "c": {"depends_on": "b"}})
    run_id = app.start()
    local.complete("a")
    first_b = local.pushed("b")
    local.complete(first_b, output=1, state={"kept": True})
    old_c = local.pushed("c")

    assert repair(app, run_id, "rewind", step="b") == ["b", "c"]
    app.answer(old_c).expect(409)
    local.complete(old_c)
    assert app.run(run_id)["steps"]["b"]["output"] is None
    second_b = local.pushed("b")
    assert second_b["taskId"] != first_b["taskId"]
    assert second_b["state"] == {"kept": True}
    local.complete("b", "c")
    assert repair(app, run_id, "rewind", step="c") == ["c"]
    assert app.run(run_id)["endedAt"] is None


def test_rewind_of_an_ended_run_redrives_the_rest(local, app):
    app.register({"a": None, "b": None})
    run_id = app.start()
    local.complete("a")
    local.fail("b")
    assert repair(app, run_id, "rewind", step="a") == ["a", "b"]


def test_rewind_drops_the_signals_of_the_waits_that_it_resets(local, app):
    app.register({"a": None, "b": {"depends_on": "a", "wait": {"signal": "go"}}})
    run_id = app.start()
    app.post(f"/runs/{run_id}/signals/go").expect(202)
    repair(app, run_id, "rewind", step="a")
    local.complete("a")
    assert app.statuses(run_id)["b"] == "waiting"


def test_skip_stands_in_for_a_step_and_outlasts_a_redrive(local, app, failed_order):
    run_id, _ = failed_order
    assert repair(app, run_id, "skip", step="ship", output={"by": "hand"}) == ["notify", "report"]
    assert local.pushed("notify")["inputs"] == {"ship": {"by": "hand"}}
    local.fail("notify")
    local.complete("report")
    assert repair(app, run_id, "redrive") == ["notify"]
    assert app.statuses(run_id)["ship"] == "skipped"


def test_skip_refuses_what_has_not_been_reached_or_has_succeeded(local, app):
    app.register(ORDER)
    run_id = app.start()
    assert "'reserve'" in refused(app, run_id, "skip", step="ship")
    local.complete("reserve")
    assert "completed" in refused(app, run_id, "skip", step="reserve")
    refused(app, run_id, "skip", 400, step="shipp")
    refused(app, run_id, "skip", 400, step="ship", index=0)


def test_skipping_the_last_open_step_completes_the_run(local, app):
    app.register({"a": None})
    run_id = app.start()
    assert repair(app, run_id, "skip", step="a") == []
    assert app.run(run_id)["status"] == "completed"


def test_state_is_edited_by_merge_patch_unless_it_has_moved_on(local, app):
    app.register({"a": None, "b": {"depends_on": "a"}})
    run_id = app.start()
    repair(app, run_id, "state", patch={"x": {"y": 1, "z": 9007199254740993}}, stateVersion=0)
    repair(app, run_id, "state", patch={"x": {"y": None}})
    stale = app.patch(f"/runs/{run_id}/state", {"patch": {"x": 0}, "stateVersion": 1})
    assert stale.expect(409)["error"] == "stale_state"
    local.complete("a")
    assert local.pushed("b")["state"] == {"x": {"z": 9007199254740993}}


def test_redrive_onto_a_fixed_version_matches_steps_by_name(local, app, failed_order):
    run_id, _ = failed_order
    app.register(
        {
            "check": None,
            "reserve": {"depends_on": ["check"]},
            "label": {"depends_on": ["reserve"]},
            "notify": {"depends_on": ["label"]},
        }
    )
    assert repair(app, run_id, "redrive", version="latest") == ["check", "label", "notify"]
    assert local.pushed("label")["version"] == 2
    local.complete("check", "label", "notify")
    assert app.run(run_id)["status"] == "completed"
    assert list(app.statuses(run_id)) == ["check", "reserve", "label", "notify"]
    assert local.pushes() == []


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"steps": {"b": None}}, "no such step"),
        ({"steps": {"a": {"dispatch": "pull"}}}, "another kind"),
        ({"steps": {"a": None}, "params_schema": {"required": ["n"]}}, "parameters"),
    ],
)
def test_a_version_that_does_not_fit_is_refused(app, second, cause):
    app.register({"a": None})
    run_id = app.start()
    app.register(**second)
    assert cause in refused(app, run_id, "redrive", version=2)
    refused(app, run_id, "redrive", 400, version=3)


def test_purge_takes_only_an_ended_run_and_frees_its_key(local, app):
    app.register({"a": None})
    run_id = app.start(idempotencyKey="k")
    app.delete(f"/runs/{run_id}").expect(409)
    late = local.pushed("a")
    repair(app, run_id, "cancel")
    app.delete(f"/runs/{run_id}", {"dryRun": True}).expect(400)
    app.delete(f"/runs/{run_id}").expect(204)
    app.get(f"/runs/{run_id}").expect(404)

    successor = app.start(idempotencyKey="k")
    local.complete(late)
    assert app.statuses(successor) == {"a": "running"}
