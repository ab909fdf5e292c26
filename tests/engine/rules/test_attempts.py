import pytest

from foliot.common.clock import parse_time
from foliot.engine.values.payloads import MAX_OUTPUT_BYTES


def retry_delay(local, app, run_id):
    waiting = app.run(run_id)["steps"]["a"]["waiting"]
    assert waiting["reason"] == "retry"
    return parse_time(waiting["until"]) - local.now


def test_retries_back_off_up_to_the_cap_and_then_fail_the_step(local, app):
    app.register({"a": {"retry": {"max_attempts": 5, "base_delay_ms": 1000, "max_delay_ms": 5000}}})
    run_id = app.start()
    for expected in (1000, 2000, 4000, 5000):
        local.reply("a", 500, b"oops")
        delay = retry_delay(local, app, run_id)
        assert expected <= delay <= expected * 1.1
        local.advance((delay - 1) / 1000)
        assert local.pushes() == []
        local.advance(0.001)
    local.reply("a", 404, b"x" * 5000)
    step = app.run(run_id)["steps"]["a"]
    assert (step["status"], step["attempts"]) == ("failed", 5)
    assert (step["error"]["status"], step["error"]["body"]) == (404, "x" * 2048)


@pytest.mark.parametrize(("asked", "waited"), [(30, 30_000), (9999, 60_000)])
def test_retry_after_is_honoured_up_to_the_cap(local, app, asked, waited):
    app.register({"a": {"retry": {"backoff": "fixed", "max_delay_ms": 60_000}}})
    run_id = app.start()
    local.reply("a", 429, retry_after=asked)
    assert retry_delay(local, app, run_id) == waited


@pytest.mark.parametrize(
    "body", [b"OK", b"[1]", b"null", b'{"ok": true}', b'{"state": 1}', b'{"output": NaN}']
)
def test_a_2xx_with_another_body_fails_for_good(local, app, body):
    app.register({"a": None})
    run_id = app.start()
    local.reply("a", 200, body)
    error = app.run(run_id)["error"]
    assert error["class"] == "invalid_response"
    assert '"output" and "state"' in error["message"]


@pytest.mark.parametrize(("extra", "status"), [(0, "completed"), (1, "failed")])
def test_the_output_limit_is_exact(local, app, extra, status):
    app.register({"pushed": None, "pulled": {"dispatch": "pull"}})
    run_id = app.start()
    output = "x" * (MAX_OUTPUT_BYTES - 2 + extra)
    local.complete("pushed", output=output)
    app.answer(app.claim()[0], output=output).expect(200)
    for step in app.run(run_id)["steps"].values():
        assert (step["status"], step["attempts"]) == (status, 1)
        assert not extra or str(MAX_OUTPUT_BYTES) in step["error"]["message"]


def test_state_past_its_limit_fails_the_step_and_is_not_kept(local, app):
    app.register({"a": None, "b": {"depends_on": ["a"]}})
    run_id = app.start()
    local.complete("a", state={"a": "x" * 600_000})
    local.complete("b", state={"b": "x" * 600_000})
    run = app.run(run_id)
    assert (run["error"]["class"], list(run["state"])) == ("output_too_large", ["a"])


def test_an_interrupted_push_uses_up_no_attempt(local, app):
    app.register({"a": {"retry": {"max_attempts": 1}}})
    app.start()
    first = local.pushed("a")
    local.end_push(first, "interrupted")
    second = local.pushed("a")
    assert (second["taskId"], second["attempt"]) == (first["taskId"], 1)
    assert app.answer(first).expect(409)["error"] == "stale_attempt"


def test_a_deferred_attempt_is_answered_through_the_task_routes_or_expires(local, app):
    app.register({"a": {"timeout_seconds": 3600}})
    run_id = app.start()
    first = local.pushed("a")
    local.reply(first, 202, b"anything")
    local.advance(3599)
    assert app.statuses(run_id) == {"a": "running"}
    local.advance(1)
    assert app.run(run_id)["steps"]["a"]["error"]["class"] == "lease_expired"

    local.advance(2)
    second = local.pushed("a")
    local.reply(second, 202)
    app.answer(first, output="late").expect(409)
    app.answer(second, output="in time").expect(200)
    assert app.run(run_id)["steps"]["a"]["output"] == "in time"


def test_claims_take_the_oldest_matching_tasks_once(local, app):
    pull = {"dispatch": "pull"}
    app.register({"build": pull, "lint": pull, "pushed": None})
    app.register({"build": pull}, workflow="other")
    runs = []
    for workflow in ("other", "flow", "flow"):
        runs.append(app.start(workflow=workflow))
        local.advance(1)
    assert app.run(runs[0])["steps"]["build"]["waiting"]["reason"] == "worker"

    def claimed(**body):
        return [(task["runId"], task["step"]) for task in app.claim(**body)]

    assert claimed(workflow="flow", steps=["lint"]) == [(runs[1], "lint")]
    assert claimed(steps=["build"], max=2) == [(runs[0], "build"), (runs[1], "build")]
    assert sorted(claimed(max=100)) == [(runs[2], "build"), (runs[2], "lint")]
    assert claimed() == []


def test_an_answer_may_be_repeated_but_not_changed(local, app):
    app.register({"a": {"dispatch": "pull"}})
    run_id = app.start()
    [first] = app.claim()
    for _ in range(2):
        app.answer(first, "fail", error={"message": "busy", "retryAfterSeconds": 20}).expect(200)
    app.answer(first).expect(409)
    assert retry_delay(local, app, run_id) == 20_000
    assert app.claim() == []

    local.advance(20)
    [second] = app.claim()
    for output in (1, 2):
        app.answer(second, output=output, state={"n": output}).expect(200)
    app.answer(second, "fail").expect(409)
    app.answer(second, "heartbeat").expect(409)
    run = app.run(run_id)
    assert (run["steps"]["a"]["output"], run["state"], run["stateVersion"]) == (1, {"n": 1}, 1)


def test_heartbeats_keep_an_attempt_alive_until_its_deadline(local, app):
    app.register({"a": {"dispatch": "pull", "timeout_seconds": 25, "heartbeat_seconds": 10}})
    run_id = app.start()
    [task] = app.claim()
    for left in (10, 7):
        local.advance(9)
        expires_at = app.answer(task, "heartbeat").expect(200)["expiresAt"]
        assert parse_time(expires_at) == local.now + left * 1000
    local.advance(7)
    assert "timeout_seconds" in app.run(run_id)["steps"]["a"]["error"]["message"]

    local.advance(2)
    [task] = app.claim()
    local.now += 10_000
    app.answer(task).expect(409)  # Late, though no timer has fired yet.
    local.advance()
    assert "heartbeat_seconds" in app.run(run_id)["steps"]["a"]["error"]["message"]


def test_a_task_is_answered_only_under_its_own_app(local, app):
    app.register({"a": {"dispatch": "pull"}})
    app.start()
    other = local.new_app("other")
    assert other.claim() == []
    [task] = app.claim()
    other.answer(task).expect(404)
    app.answer(task | {"taskId": "task_%00"}).expect(404)


def test_a_paused_step_starts_nothing_in_present_or_future_runs(local, app):
    app.register({"a": None, "b": {"dispatch": "pull"}})
    retrying = app.start()
    local.reply("a", 500)
    for step in "ab":
        app.post(f"/workflows/flow/steps/{step}/pause", {"reason": "outage"}).expect(200)
    later = app.start()
    local.advance(600)
    assert (local.pushes(), app.claim()) == ([], [])
    for run_id in (retrying, later):
        run = app.run(run_id)
        assert [step["waiting"]["reason"] for step in run["steps"].values()] == ["paused"] * 2
        assert run["stuck"]

    for step in "ab":
        app.post(f"/workflows/flow/steps/{step}/resume").expect(200)
    assert sorted(task["attempt"] for task in local.pushes()) == [1, 2]
    assert len(app.claim(max=5)) == 2


def test_only_a_task_that_exists_can_be_paused(app):
    app.register({"nap": {"sleep": {"seconds": 1}}})
    app.post("/workflows/flow/steps/nap/pause").expect(400)
    app.post("/workflows/flow/steps/nope/pause").expect(404)
    app.post("/workflows/nope/steps/nap/pause").expect(404)
