import gevent
import pytest

from foliot.store.triggers import dedup
from tests.triggers.sending import mount, newest

SEEN = {"status": "deduplicated"}
EVENT = {"id": "evt-1", "n": 1}
OPTIONS = {
    "steps": {"a": None},
    "schema": {"properties": {"n": {"type": "number"}}},
    "dedup": {"id_from": "body.id", "ttl_minutes": 5},
    "params_map": {"n": "body.n"},
}


def matched(run_id, phase="running", **more):
    return SEEN | {"run_id": run_id, "run_phase": phase, **more}


def test_the_window_ends_and_starts_again_at_a_match(local, app):
    send = mount(app, **OPTIONS)
    run_id = send(EVENT).expect(202)["run_id"]
    before = app.history(run_id)
    for _ in range(2):
        local.advance(299)
        assert send(EVENT | {"n": 2}).expect(200) == SEEN
        local.advance(1)
        assert send(EVENT).expect(200) == matched(run_id)
    assert (app.run(run_id)["params"], app.history(run_id)) == ({"n": 1}, before)
    assert len(local.pushes()) == 1


def test_copies_in_one_commit_see_the_window_that_the_first_opened(local, app):
    send = mount(app, **OPTIONS)

    def three_at_once():
        sending = [gevent.spawn(send, EVENT) for _ in range(3)]
        return sorted((each.get().json for each in sending), key=len)

    *copies, first = three_at_once()
    assert (first["status"], copies) == ("accepted", [SEEN, SEEN])
    local.advance(300)
    assert three_at_once() == [SEEN, SEEN, matched(first["run_id"])]


def test_the_default_window_is_an_hour(local, app):
    send = mount(app, dedup={"id_from": "body.id"})
    run_id = send(EVENT).expect(202)["run_id"]
    local.advance(3599)
    assert send(EVENT).expect(200) == SEEN
    local.advance(1)
    assert send(EVENT).expect(200) == matched(run_id)


def test_other_values_after_the_window_are_reported_and_not_used(local, app):
    send = mount(app, **OPTIONS)
    run_id = send(EVENT).expect(202)["run_id"]
    local.advance(300)
    assert send(EVENT | {"n": "x"}).expect(400)["error"] == "params_invalid"
    assert send(EVENT | {"n": 2}).expect(200) == matched(run_id, params_differ=True)
    local.advance(300)
    assert send(EVENT | {"n": 1.0, "unmapped": 1}).expect(200) == matched(run_id)
    assert app.run(run_id)["params"] == {"n": 1}


def test_the_phase_of_an_ended_run(local, app):
    send = mount(app, **OPTIONS)
    endings = {
        "completed": lambda _: local.complete("a"),
        "failed": lambda _: local.fail("a"),
        "abandoned": lambda run_id: app.post(f"/runs/{run_id}/cancel").expect(200),
    }
    for phase, end in endings.items():
        run_id = send({"id": phase}).expect(202)["run_id"]
        end(run_id)
        local.advance(300)
        assert send({"id": phase}).expect(200) == matched(run_id, phase)


def test_a_purged_run_is_forgotten_once_its_window_ends(local, app):
    send = mount(app, **OPTIONS)
    first = send(EVENT).expect(202)["run_id"]
    local.complete("a")
    app.delete(f"/runs/{first}").expect(204)
    assert send(EVENT).expect(200) == SEEN
    local.advance(300)
    second = send(EVENT).expect(202)["run_id"]
    local.complete("a")
    local.advance(300)
    app.delete(f"/runs/{second}").expect(204)
    assert send(EVENT).expect(202)["run_id"] not in (first, second)


def test_a_window_that_opened_since_it_was_read_lets_no_second_run_start(local, app, monkeypatch):
    send = mount(app, **OPTIONS)
    first = send(EVENT).expect(202)["run_id"]
    local.complete("a")
    app.delete(f"/runs/{first}").expect(204)
    monkeypatch.setattr(dedup, "is_open", lambda tx, window: False)
    assert send(EVENT).status == 500
    assert app.items("/runs") == []


@pytest.mark.parametrize("remedy", ["redrive", "purge"])
def test_a_failed_start_is_repeated_until_it_is_dealt_with(local, remedy):
    app = local.new_app(handler_url=None)
    send = mount(app, **OPTIONS)
    reply = send(EVENT).expect(500)
    [run] = app.items("/runs")
    assert reply == {"error": "spawn_failed", "run_id": run["id"], "status": "failed"}
    assert (run["status"], run["error"]["class"]) == ("failed", "spawn_failed")
    assert (newest(app)["outcome"], newest(app)["runId"]) == ("rejected", run["id"])
    app.patch("", {"handlerBaseUrl": "https://handler.example/"}).expect(200)
    for seconds, value in [(0, 1), (0, 2), (0, "no number"), (300, 2), (0, 1)]:
        local.advance(seconds)
        assert send(EVENT | {"n": value}).expect(500) == reply

    if remedy == "redrive":
        app.post(f"/runs/{run['id']}/redrive").expect(200)
        assert send(EVENT).expect(200) == matched(run["id"])
    else:
        app.delete(f"/runs/{run['id']}").expect(204)
        assert send(EVENT).expect(202)["run_id"] != run["id"]
    assert send(EVENT).expect(200) == SEEN


def test_a_run_whose_child_could_not_start_is_an_ordinary_duplicate(local, app):
    send = mount(app, **OPTIONS | {"steps": {"a": {"workflow": {"id": "absent"}}}})
    run_id = send(EVENT).expect(202)["run_id"]
    local.advance(300)
    assert app.run(run_id)["error"]["class"] == "spawn_failed"
    assert send(EVENT).expect(200) == matched(run_id, "failed")


def test_without_a_check_the_same_request_starts_two_runs(app):
    for send in (mount(app), mount(app, "off", dedup=False)):
        assert send(EVENT).expect(202) != send(EVENT).expect(202)


def test_what_counts_as_an_event_id(app):
    skipping = mount(app, dedup={"id_from": "body.id"})
    rejecting = mount(app, "strict", dedup={"id_from": "body.id", "on_missing_id": "reject"})
    for body in [{}, [], *({"id": v} for v in ("", None, True, 1.5, ["a"], {}))]:
        assert skipping(body).expect(202) != skipping(body).expect(202)
        assert rejecting(body).expect(400)["error"] == "dedup_id_unresolvable"
    for value in (0, "x" * 10_000):
        rejecting({"id": value}).expect(202)
        assert rejecting({"id": str(value)}).expect(200) == SEEN


def test_an_id_is_remembered_for_each_workflow_and_across_its_versions(local, app):
    for send in (mount(app, **OPTIONS), mount(app, "other", **OPTIONS)):
        send(EVENT).expect(202)
    mount(local.new_app("rival"), **OPTIONS)(EVENT).expect(202)
    assert mount(app, path="/moved", **OPTIONS)(EVENT).expect(200) == SEEN


def test_a_run_started_through_the_api_holds_its_key(app):
    send = mount(app, **OPTIONS)
    run_id = app.start({"n": 1}, idempotencyKey="evt-1")
    assert send(EVENT).expect(200) == matched(run_id)
