import pytest

from tests.engine.repairing import repair

PULL = {"a": {"dispatch": "pull", "timeout_seconds": 100}}


def claimed(local, app):
    local.advance()
    return {task["runId"]: task for task in app.claim(max=100)}


def test_runs_with_one_key_take_turns_in_order(local, app):
    app.register(PULL, concurrency={"key": "params.repo", "limit": 2})
    same = [app.start({"repo": "x"}) for _ in range(4)]
    others = [app.start({"repo": "y"}), app.start(), app.start()]
    keyless = app.start()
    step = app.run(same[2])["steps"]["a"]
    assert (step["status"], step["waiting"]["reason"]) == ("waiting", "concurrency")
    assert {run["id"] for run in app.items("/runs?waitingFor=concurrency")} == {*same[2:], keyless}

    tasks = claimed(local, app)
    assert set(tasks) == {*same[:2], *others}
    app.answer(tasks[same[1]], "fail", error={"retryable": False}).expect(200)
    assert list(claimed(local, app)) == [same[2]]
    app.answer(tasks[others[1]]).expect(200)
    assert list(claimed(local, app)) == [keyless]


def test_latest_cancels_those_still_waiting_and_a_repaired_run_displaces_none(local, app):
    app.register(PULL, concurrency={"queue": "latest"})
    first, second, third = (app.start() for _ in range(3))
    assert [app.run(run)["status"] for run in (first, second, third)] == [
        "running",
        "cancelled",
        "running",
    ]

    assert repair(app, second, "redrive") == ["a"]
    for expected in (first, third, second):
        [(run_id, task)] = claimed(local, app).items()
        assert run_id == expected
        app.answer(task).expect(200)


@pytest.mark.parametrize("ending", ["answer", "expiry", "answer after a purge"])
def test_a_cancelled_run_keeps_its_place_while_its_attempt_is_out(local, app, ending):
    app.register(PULL, concurrency={})
    first, second = app.start(), app.start()
    task = claimed(local, app)[first]
    repair(app, first, "cancel")
    local.advance(99)
    assert claimed(local, app) == {}

    if ending == "expiry":
        local.advance(1)
    elif ending == "answer":
        app.answer(task).expect(409)
    else:
        app.delete(f"/runs/{first}").expect(204)
        app.answer(task).expect(404)
    assert list(claimed(local, app)) == [second]


def test_a_cancelled_run_keeps_its_place_until_its_push_is_answered(local, app):
    app.register({"a": None}, concurrency={})
    first, second = app.start(), app.start()
    repair(app, first, "cancel")
    [task] = local.pushes()
    local.complete(task)
    assert local.pushed("a")["runId"] == second


def test_a_cancelled_run_keeps_its_place_while_its_childs_attempt_is_out(local, app):
    app.register(PULL, "child")
    app.register({"call": {"workflow": {"id": "child"}}}, concurrency={})
    first, _ = app.start(), app.start()
    [task] = claimed(local, app).values()
    repair(app, first, "cancel")
    assert claimed(local, app) == {}
    app.answer(task).expect(409)
    assert len(claimed(local, app)) == 1


def test_a_repaired_child_does_not_queue_behind_its_waiting_parent(local, app):
    inner = {"path": "params.inner", "exists": True}
    call = {"id": "flow", "params_map": {"inner": "params.outer"}}
    app.register(
        {
            "a": PULL["a"] | {"when": inner},
            "call": {"workflow": call, "when": inner | {"exists": False}},
        },
        concurrency={},
    )
    parent = app.start({"outer": True})
    [(child, task)] = claimed(local, app).items()
    app.answer(task, "fail", error={"retryable": False}).expect(200)
    other = app.start({"inner": True})
    task = claimed(local, app)[other]

    repair(app, parent, "redrive")
    repair(app, child, "redrive")
    app.answer(task).expect(200)
    app.answer(claimed(local, app)[child]).expect(200)
    local.advance()
    assert app.run(parent)["status"] == "completed"


def test_a_long_queue_of_runs_that_end_at_once_drains(local, app):
    app.register({"a": {"when": {"path": "params.work", "exists": True}}}, concurrency={})
    app.start({"work": True})
    for _ in range(70):
        app.start()
    local.complete("a")
    local.advance()
    assert app.items("/runs?status=running") == []


def test_a_new_limit_holds_at_once_for_runs_that_wait_under_the_same_key(local, app):
    app.register({"a": None}, concurrency={"key": "params.repo", "limit": 1})
    for _ in range(4):
        app.start({"repo": "one"})
    app.register({"a": None}, concurrency={"key": "params.other", "limit": 50})
    assert len(local.pushes()) == 1
    app.register({"a": None}, concurrency={"key": "params.repo", "limit": 3})
    assert len(local.pushes()) == 3
