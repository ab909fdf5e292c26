"""No workspace, app, workflow or run holds back the rest, in any queue."""

from collections import Counter

import pytest

from foliot.dispatch.duties.timers import Timers
from foliot.engine.outlet import KEEP_SLOT_MS
from foliot.fairness.budget import Budget
from foliot.store.db import transaction
from tests.support.databases import execute

FAN_OUT = {"each": {"for_each": "params.list", "max_parallel": 100}}
SLOW_SECONDS = KEEP_SLOT_MS / 1000


@pytest.fixture
def slots(local):
    def set_to(count):
        local.engine.outlet.slots = Budget(count)

    return set_to


def answer_slowly(local, count):
    """One push at a time, oldest first. Returns those that started meanwhile."""
    before = local.pushes()
    seen = {task["attemptToken"]: task for task in before}
    for _ in range(count):
        local.advance(SLOW_SECONDS)
        local.complete(local.pushes()[0])
        seen |= {task["attemptToken"]: task for task in local.pushes()}
    return list(seen.values())[len(before) :]


def test_a_small_run_passes_the_fan_outs_of_its_own_workflow(local, app, slots):
    slots(8)
    app.register(FAN_OUT)
    large = [app.start({"list": [0] * 30}) for _ in range(3)]
    answer_slowly(local, 6)
    small = app.start({"list": [0]})
    started = answer_slowly(local, 8)
    assert small in [task["runId"] for task in started[:2]]
    for run_id in large:
        indexes = [task["index"] for task in started if task["runId"] == run_id]
        assert indexes == sorted(indexes)


def test_a_stream_of_small_runs_does_not_pass_a_fan_out_for_ever(local, app, slots):
    slots(2)
    app.register(FAN_OUT)
    large = app.start({"list": [0] * 6})
    for _ in range(12):
        app.start({"list": [0]}), app.start({"list": [0]})
        answer_slowly(local, 1)
    assert app.run(large)["status"] == "completed"


def test_a_workflow_gets_a_slot_though_another_holds_its_apps_share(local, app, slots):
    slots(16)
    app.register(FAN_OUT)
    app.register({"a": None}, "other")
    app.start({"list": [0] * 30})
    app.start(workflow="other"), app.start(workflow="other")
    assert Counter(task["workflow"] for task in local.pushes()) == {"flow": 8, "other": 1}


def test_a_long_chain_keeps_its_slot_only_briefly_while_others_wait(local, app, slots):
    slots(2)
    app.register({f"s{n}": {"depends_on": [f"s{n - 1}"] if n else []} for n in range(5)})
    first, second = app.start(), app.start()
    local.complete("s0")
    assert [task["runId"] for task in local.pushes()] == [first]
    assert [task["runId"] for task in answer_slowly(local, 2)] == [second, first]


def test_many_apps_of_one_workspace_leave_slots_for_a_tenth_and_for_others(local, database, slots):
    slots(64)
    apps = [local.new_app(f"app{number}") for number in range(11)]
    execute(
        database,
        "INSERT INTO workspace (id, name, created_at) VALUES ('other', 'other', 0)",
        "UPDATE app SET workspace_id = 'other' WHERE id = 'app10'",
    )
    for app in apps:
        app.register(FAN_OUT)
        app.start({"list": [0] * 40})
    held = Counter(task["appId"] for task in local.pushes())
    assert [held[app.id] for app in apps] == [32, 16, 1, 1, 1, 1, 1, 1, 1, 1, 1]


def test_claims_take_turns_between_workflows_and_runs(local, app):
    pulled = {"each": FAN_OUT["each"] | {"dispatch": "pull"}}
    app.register(pulled), app.register(pulled, "other")
    large = app.start({"list": [0] * 50})
    app.claim(max=10)
    local.advance(1)
    small, other = app.start({"list": [0]}), app.start({"list": [0] * 50}, workflow="other")
    claimed = [app.claim()[0] for _ in range(6)]
    assert Counter(task["runId"] for task in claimed) == {other: 3, large: 2, small: 1}


def test_a_timer_does_not_wait_behind_another_apps_backlog(local, app, monkeypatch):
    quiet = local.new_app("quiet")
    for each, seconds, count in ((app, 1, 70), (quiet, 2, 1)):
        each.register({f"nap{n}": {"sleep": {"seconds": seconds}} for n in range(count)})
        run_id = each.start()
    local.now += 2000
    monkeypatch.setattr(transaction, "TURN_MS", 0)
    assert [local.duty(Timers).tick() for _ in range(2)] == [0, 0]
    assert quiet.run(run_id)["status"] == "completed"
