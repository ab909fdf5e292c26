import pytest


def test_a_chain_passes_outputs_and_state_along(local, app):
    app.register({"reserve": None, "ship": {"depends_on": ["reserve"]}}, key="params.order")
    run_id = app.start({"order": 9007199254740993, "note": "a\0b"})
    local.complete("reserve", output={"warehouse": "B"}, state={"paid": True, "gone": None})

    task = local.pushed("ship")
    assert task["inputs"] == {"reserve": {"warehouse": "B"}}
    assert task["state"] == {"paid": True}
    assert task["params"] == {"order": 9007199254740993, "note": "a\0b"}
    assert (task["runId"], task["appId"], task["version"], task["attempt"]) == (
        run_id,
        "shop",
        1,
        1,
    )

    local.complete("ship")
    run = app.run(run_id)
    assert (run["status"], run["key"], run["stateVersion"]) == ("completed", "9007199254740993", 1)
    assert run["steps"]["reserve"]["output"] == {"warehouse": "B"}
    assert [(event["type"], event["step"]) for event in app.history(run_id)] == [
        ("run_started", None),
        ("attempt_started", "reserve"),
        ("step_completed", "reserve"),
        ("attempt_started", "ship"),
        ("step_completed", "ship"),
        ("run_completed", None),
    ]


@pytest.mark.parametrize("width", [2, 30])
def test_branches_run_side_by_side_and_a_join_waits_for_all(local, app, width):
    branches = [f"b{number}" for number in range(width)]
    app.register(dict.fromkeys(branches) | {"join": {"depends_on": branches}})
    run_id = app.start()
    assert [task["step"] for task in local.pushes()] == branches

    for name in branches[1:]:
        local.complete(name, output=name)
    waiting = app.run(run_id)["steps"]["join"]["waiting"]
    assert (waiting["reason"], waiting["on"]) == ("dependencies", ["b0"])

    local.complete("b0", output="b0")
    assert local.pushed("join")["inputs"] == {name: name for name in branches}


@pytest.mark.parametrize(
    ("second", "runs"),
    [
        ("completed", {"all_success", "none_failed", "all_done"}),
        ("skipped", {"none_failed", "all_done"}),
        ("failed", {"one_failed", "all_done"}),
        ("skipped_after_failure", {"one_failed", "all_done"}),
    ],
)
def test_trigger_rules(local, app, second, runs):
    rules = ["all_success", "none_failed", "one_failed", "all_done"]
    app.register(
        {"first": None, "early": None}
        | {"second": {"depends_on": ["early"], "when": {"path": "params.skip", "eq": False}}}
        | {rule: {"depends_on": ["first", "second"], "trigger_rule": rule} for rule in rules}
    )
    run_id = app.start({"skip": second == "skipped"})
    local.complete("first")
    (local.fail if second == "skipped_after_failure" else local.complete)("early")
    if second in ("completed", "failed"):
        (local.fail if second == "failed" else local.complete)("second")

    assert {task["step"] for task in local.pushes()} == runs
    steps = app.run(run_id)["steps"]
    assert all(steps[rule]["skipped"]["reason"] for rule in set(rules) - runs)


def test_when_reads_params_state_outputs_and_statuses(local, app):
    def after(*conditions):
        return {"depends_on": ["a"], "when": list(conditions)}

    app.register(
        {
            "a": None,
            "all": after(
                {"path": "params.n", "gt": 4},
                {"path": "state.mode", "in": ["fast"]},
                {"path": "steps.a.output.list.0", "eq": 1},
                {"path": "steps.a.status", "eq": "completed"},
            ),
            "typed": after({"path": "params.n", "eq": "5"}),
        }
    )
    run_id = app.start({"n": 5})
    local.complete("a", output={"list": [1]}, state={"mode": "fast"})
    assert app.statuses(run_id) == {"a": "completed", "all": "running", "typed": "skipped"}
    assert "params.n" in app.run(run_id)["steps"]["typed"]["skipped"]["reason"]


def test_a_run_whose_steps_are_all_skipped_completes_at_once(app):
    app.register({"a": {"when": {"path": "params.go", "exists": True}}})
    assert app.run(app.start())["status"] == "completed"


def test_a_failure_fails_the_run_only_once_its_clean_up_has_ended(local, app):
    app.register({"ship": None, "refund": {"depends_on": ["ship"], "trigger_rule": "one_failed"}})
    run_id = app.start()
    local.fail("ship", "no \0 stock")
    assert (app.run(run_id)["status"], app.run(run_id)["error"]) == ("running", None)

    local.complete("refund")
    run = app.run(run_id)
    assert run["status"] == "failed"
    assert run["error"] == {"class": "handler_error", "message": "no \0 stock", "step": "ship"}


def test_continue_on_error_spares_the_run_but_not_the_dependents(local, app):
    app.register({"a": {"continue_on_error": True}, "b": {"depends_on": ["a"]}})
    run_id = app.start()
    local.fail("a")
    assert app.run(run_id)["status"] == "completed"
    assert app.statuses(run_id) == {"a": "failed", "b": "skipped"}


def test_a_run_keeps_its_version(local, app):
    assert app.register({"a": None})["version"] == 1
    run_id = app.start()
    assert app.register({"a": None}, **{"x-note": 1})["version"] == 1
    assert app.register({"a": None, "extra": {"depends_on": ["a"]}})["version"] == 2
    local.complete("a")
    run = app.run(run_id)
    assert (run["status"], run["version"], list(run["steps"])) == ("completed", 1, ["a"])
    assert app.run(app.start())["version"] == 2


def test_a_run_with_no_handler_is_stored_as_failed_until_it_has_one(local):
    app = local.new_app(handler_url=None)
    app.register({"a": None})
    run_id = app.start()
    assert app.run(run_id)["error"]["class"] == "spawn_failed"
    assert app.post(f"/runs/{run_id}/redrive").expect(409)["error"] == "no_handler"

    app.patch("", {"handlerBaseUrl": "https://handler.example/"}).expect(200)
    app.post(f"/runs/{run_id}/redrive").expect(200)
    local.complete("a")
    assert app.run(run_id)["status"] == "completed"


def test_an_idempotency_key_belongs_to_one_run_of_a_workflow(local, app):
    app.register({"a": None})
    app.register({"a": None}, workflow="other")
    run_id = app.start({"n": 1}, idempotencyKey="k\0")
    app.register({"a": None}, params_schema={"required": ["never"]})

    again = app.post("/runs", {"workflow": "flow", "idempotencyKey": "k\0"}).expect(200)
    assert (again["id"], again["params"], again["idempotencyKey"]) == (run_id, {"n": 1}, "k\0")
    body = {"workflow": "flow", "params": {"never": 1}, "idempotencyKey": "k\0"}
    assert app.post("/runs", body).expect(200)["id"] == run_id
    assert len(local.pushes()) == 1
    assert app.start(workflow="other", idempotencyKey="k\0") != run_id
