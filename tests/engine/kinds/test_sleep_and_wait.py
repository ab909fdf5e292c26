from unittest.mock import ANY

import pytest

from foliot.common.clock import format_time
from foliot.engine import signals

APPROVAL = {"signal": ["approved", "rejected"], "fail_on": ["rejected"], "timeout_seconds": 60}


def signal(app, run_id, name, **body):
    return app.post(f"/runs/{run_id}/signals/{name}", body)


def test_a_sleep_ends_on_time(local, app):
    app.register({"a": {"sleep": {"seconds": 86400}}, "b": {"sleep": {"until": "params.at"}}})
    run_id = app.start({"at": format_time(local.now + 5000)})
    waiting = app.run(run_id)["steps"]["b"]["waiting"]
    assert waiting == {"reason": "sleep", "until": format_time(local.now + 5000)}
    local.advance(86399)
    assert app.statuses(run_id) == {"a": "waiting", "b": "completed"}
    assert not app.run(run_id)["stuck"]
    local.advance(1)
    assert app.run(run_id)["status"] == "completed"


@pytest.mark.parametrize(
    "params", [{}, {"at": 5}, {"at": "2027-03-01"}, {"at": "2027-13-01T00:00:00Z"}]
)
def test_sleeping_until_what_is_no_time_is_invalid_input(app, params):
    app.register({"a": {"sleep": {"until": "params.at"}}})
    assert app.run(app.start(params))["error"]["class"] == "invalid_input"


def test_early_signals_are_taken_oldest_first_and_once(local, app):
    wait = {"wait": {"signal": "go"}}
    app.register(
        {"a": None} | {name: wait | {"depends_on": [before]} for before, name in ("ab", "bc", "cd")}
    )
    run_id = app.start()
    for payload, key in ((1, "k"), (1, "k"), (2, None)):
        signal(app, run_id, "go", payload=payload, idempotencyKey=key).expect(202)
    local.complete("a")
    steps = app.run(run_id)["steps"]
    assert [steps[name]["output"]["payload"] for name in "bc"] == [1, 2]
    assert steps["d"]["waiting"] == {
        "reason": "signal",
        "until": None,
        "signals": ["go"],
        "id": ANY,
    }

    for _ in range(2):
        signal(app, run_id, "go", idempotencyKey="last").expect(202)
    assert app.run(run_id)["status"] == "completed"
    signal(app, run_id, "go").expect(409)


def test_a_rejection_fails_the_wait_and_a_failed_run_keeps_the_next_signal(app):
    app.register({"approve": {"wait": APPROVAL}})
    run_id = app.start()
    assert signal(app, run_id, "aproved").expect(400)["error"] == "unknown_signal"
    signal(app, run_id, "rejected").expect(202)
    assert app.run(run_id)["error"]["class"] == "signal_rejected"

    signal(app, run_id, "approved", payload={"by": "finance"}).expect(202)
    repaired = app.post(f"/runs/{run_id}/redrive").expect(200)
    assert (repaired["run"]["status"], repaired["willRun"]) == ("completed", ["approve"])
    assert repaired["run"]["steps"]["approve"]["output"] == {
        "signal": "approved",
        "payload": {"by": "finance"},
    }


def test_a_timeout_fails_or_continues(local, app):
    app.register({"a": {"wait": APPROVAL}, "b": {"wait": APPROVAL | {"on_timeout": "continue"}}})
    run_id = app.start()
    local.advance(60)
    run = app.run(run_id)
    assert (run["error"]["class"], run["error"]["step"]) == ("signal_timeout", "a")
    assert run["steps"]["b"]["output"] == {"signal": None, "payload": None}


def test_stored_signals_have_a_limit_that_spares_one_that_is_awaited(app, monkeypatch):
    monkeypatch.setattr(signals, "MAX_STORED_SIGNALS", 2)
    app.register(
        {"a": {"wait": {"signal": "now"}}, "b": {"depends_on": "a", "wait": {"signal": "later"}}}
    )
    run_id = app.start()
    assert [signal(app, run_id, "later").status for _ in range(3)] == [202, 202, 409]
    signal(app, run_id, "now").expect(202)
    assert app.run(run_id)["status"] == "completed"
