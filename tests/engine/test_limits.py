import pytest

from foliot.fairness.budget import Budget
from tests.engine.repairing import repair


def test_a_named_limit_holds_over_runs_workflows_and_both_kinds_of_task(local, app):
    limit = {"name": "crm", "concurrency": 2}
    app.register({"a": {"limit": limit}, "free": None})
    app.register({"b": {"limit": limit, "dispatch": "pull"}}, workflow="other")
    puller = app.start(workflow="other")
    [claimed] = app.claim()
    app.start(workflow="other")
    runs = [app.start() for _ in range(3)]
    assert sorted(task["step"] for task in local.pushes()) == ["a", "free", "free", "free"]
    assert app.claim() == []
    assert app.run(runs[2])["steps"]["a"]["waiting"]["reason"] == "limit"
    assert len(app.items("/runs?waitingFor=limit")) == 3
    assert app.items("/runs?waitingFor=queued") == []

    app.answer(claimed).expect(200)
    assert app.run(puller)["status"] == "completed"
    assert [task["runId"] for task in local.pushes() if task["step"] == "a"] == runs[:2]


def test_another_app_has_its_own_limit_of_that_name(local, app):
    for each in (app, local.new_app("other")):
        each.register({"a": {"limit": {"name": "crm", "concurrency": 1}}})
        each.start()
    assert len(local.pushes()) == 2


def test_starts_are_evenly_spaced_and_retries_count(local, app):
    step = {"for_each": "params.list", "limit": {"per_second": 10}, "retry": {"base_delay_ms": 0}}
    app.register({"a": step})
    app.start({"list": [1, 2, 3]})
    began, starts = local.now, []
    for _ in range(20):
        for task in local.pushes():
            starts.append(local.now - began)
            local.reply(task, 500 if len(starts) == 1 else 200)
        local.advance(0.05)
    assert starts == [0, 100, 200, 300]


def test_a_fast_rate_catches_up_without_passing_its_share_of_any_second(local, app):
    app.register(
        {"a": {"for_each": "params.list", "max_parallel": 400, "limit": {"per_second": 200}}}
    )
    local.engine.outlet.slots = Budget(1000)
    app.start({"list": [0] * 400})
    counts = []
    for _ in range(80):
        counts.append(len(local.pushes()))
        local.advance(0.015)
    in_a_second = [later - earlier for earlier, later in zip(counts, counts[66:], strict=False)]
    assert 190 <= min(in_a_second) <= max(in_a_second) <= 200


def test_an_attempt_that_a_repair_fenced_counts_until_it_ends(local, app):
    app.register({"a": {"dispatch": "pull", "limit": {"concurrency": 1}}})
    run_id = app.start()
    for end in (lambda task: app.answer(task).expect(409), lambda task: local.advance(60)):
        [task] = app.claim()
        repair(app, run_id, "rewind", step="a")
        assert app.claim() == []
        end(task)
    assert len(app.claim()) == 1


def test_a_slot_whose_attempt_vanished_is_freed_with_the_lease(local, app):
    step = {"dispatch": "pull", "heartbeat_seconds": 10, "limit": {"concurrency": 1}}
    app.register({"a": step | {"retry": {"max_attempts": 1}}})
    app.start()
    [task] = app.claim()
    second = app.start()
    local.advance(9)
    app.answer(task, "heartbeat").expect(200)
    local.advance(9)
    assert app.claim() == []
    local.advance(1)
    assert app.claim()[0]["runId"] == second


@pytest.mark.parametrize("dispatch", ["push", "pull"])
@pytest.mark.parametrize("numbers", [("per_second", 0.001, 1000), ("concurrency", 1, 50)])
def test_new_numbers_hold_at_once_also_for_runs_of_the_old_version(local, app, dispatch, numbers):
    key, tight, loose = numbers
    claimed = []

    def started():
        for _ in range(4):
            local.advance(0.01)
            claimed.extend(app.claim(max=10))
        return len(claimed + local.pushes())

    app.register({"a": {"dispatch": dispatch, "limit": {key: tight}}})
    app.start(), app.start()
    assert started() == 1
    app.register({"a": {"dispatch": dispatch, "limit": {key: loose}}})
    assert started() == 2
    app.start()
    assert started() == 3
