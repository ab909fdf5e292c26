"""A process that is asked to stop, one that is killed, and an attempt that ends under its step."""

import signal

import pytest

from tests.conformance.apps import task_body


def at_the_gate(app, step="slow", **keys):
    run_id = app.start(step, **keys)
    app.until_noted(run_id, "at the gate")
    return run_id


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["TERM", "INT"])
def test_a_worker_finishes_what_it_has_and_claims_no_more(own_app, number):
    app = own_app("pull").launch()
    first, second = at_the_gate(app), app.api.start()
    app.process.signal(number)
    app.process.wait_for_log("stopping, once the tasks in hand")
    app.open_gate(first)
    assert app.process.wait_for_exit() == 0
    assert app.api.run(first)["steps"]["slow"]["output"] == "through"
    assert app.api.run(second)["steps"]["slow"]["attempts"] == 0


def test_a_second_signal_ends_it_at_once(own_app):
    app = own_app("pull").launch()
    at_the_gate(app)
    app.process.signal(signal.SIGTERM)
    app.process.wait_for_log("stopping, once the tasks in hand")
    app.process.signal(signal.SIGTERM)
    assert app.process.wait_for_exit() == -signal.SIGTERM


def test_a_worker_that_is_refused_ends_and_says_why(own_app):
    app = own_app("pull").launch(FOLIOT_TOKEN="not-the-key")
    assert app.process.wait_for_exit() == 1
    assert "401" in app.process.log and "not-the-key" not in app.process.log


@pytest.mark.parametrize("way", ["push", "pull"])
def test_after_a_kill_only_the_call_under_way_runs_again(own_app, way):
    app = own_app(way).launch()
    keys = {"heartbeat_seconds": 2} if way == "pull" else {}
    retry = {"max_attempts": 200, "backoff": "fixed", "base_delay_ms": 100}
    run_id = at_the_gate(app, "slow_call", retry=retry, **keys)
    app.close()
    app.open_gate(run_id)
    app.launch()
    assert app.ended(run_id)["output"] == ["first", "through"]
    assert app.notes(run_id) == ["first", "at the gate", "at the gate"]


def test_heartbeats_keep_a_task_until_its_run_is_cancelled(shared_app, sdk):
    app = shared_app(sdk, "pull")
    run_id = at_the_gate(app, heartbeat_seconds=2)
    step = app.api.get(f"/runs/{run_id}?waitSeconds=2.3").expect(200)["steps"]["slow"]
    assert (step["status"], step["attempts"]) == ("running", 1)
    app.api.post(f"/runs/{run_id}/cancel").expect(200)
    app.until_noted(run_id, "abandoned")


def test_a_pushed_step_is_told_when_its_time_is_up(handler):
    handler.push(task_body("slow", "late", seconds=0))
    assert handler.notes("late") == ["at the gate", "abandoned"]
