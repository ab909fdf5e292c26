import pytest

from tests.engine.calls.talking import call, hand_back, record
from tests.engine.repairing import refused, repair

TRIP = {
    "flight": None,
    "hotel": {"depends_on": "flight"},
    "note": {"depends_on": "hotel"},
    "car": {"depends_on": "note"},
    "cancel_flight": {"undoes": "flight"},
    "cancel_hotel": {"undoes": "hotel"},
    "cancel_car": {"undoes": "car"},
}


@pytest.fixture
def run_id(app):
    app.register(TRIP, timeout_seconds=600, output="steps.car.output")
    return app.start()


def only(local):
    [task] = local.pushes()
    return task


def complete_in_turn(local):
    """Returns the steps, each of which was alone in flight."""
    names = []
    while local.pushes():
        names.append(only(local)["step"])
        local.complete(only(local), output=names[-1])
    return names


def test_a_run_that_completes_has_an_output_and_undoes_nothing(local, app, run_id):
    assert complete_in_turn(local) == ["flight", "hotel", "note", "car"]
    run = app.run(run_id)
    assert (run["status"], run["output"], run["deadline"]) == ("completed", "car", None)
    assert run["steps"]["cancel_car"]["status"] == "skipped"
    local.advance(700)
    assert app.run(run_id) == run


def test_a_failure_undoes_all_that_was_sent_in_reverse(local, app, run_id):
    local.complete("flight", output="F1")
    hotel = local.pushed("hotel")
    local.complete(hotel, calls=[call("book", output=1)], output="H1")
    local.complete("note")
    local.fail("car")
    run = app.run(run_id)
    assert (run["status"], run["undoing"], run["error"]) == ("running", {"cause": "failed"}, None)
    assert (only(local)["inputs"], only(local)["undoes"]["status"]) == ({"car": None}, "failed")
    assert "rewind" not in run["actions"] and refused(app, run_id, "rewind", step="flight")
    assert repair(app, run_id, "cancel") == []
    local.complete("cancel_car")
    task = only(local)
    assert (task["inputs"], task["undoes"]["taskId"]) == ({"hotel": "H1"}, hotel["taskId"])
    assert task["undoes"]["calls"][0]["name"] == "book"
    local.advance(700)
    assert complete_in_turn(local) == ["cancel_hotel", "cancel_flight"]
    run = app.run(run_id)
    assert (run["status"], run["error"]["step"], run["undoing"]) == ("failed", "car", None)
    assert [name for name, step in run["steps"].items() if step["undone"]] == [
        "flight",
        "hotel",
        "car",
    ]

    assert repair(app, run_id, "redrive") == ["flight", "hotel", "note", "car"]
    local.complete("flight")
    assert only(local)["taskId"] != hotel["taskId"] and "calls" not in only(local)
    assert complete_in_turn(local) == ["hotel", "note", "car"]
    assert app.run(run_id)["status"] == "completed"


def test_a_cancel_waits_for_the_attempt_in_flight_and_keeps_its_result(local, app, run_id):
    local.complete("flight")
    assert repair(app, run_id, "cancel", reason="no trip") == ["cancel_flight", "cancel_hotel"]
    assert app.run(run_id)["steps"]["cancel_hotel"]["waiting"]["on"] == ["hotel"]
    assert not record(app, only(local), call("a", output=1)).expect(200)["proceed"]
    local.complete("hotel", output="late")
    assert only(local)["inputs"] == {"hotel": "late"}
    assert complete_in_turn(local) == ["cancel_hotel", "cancel_flight"]
    last = app.history(run_id)[-1]
    assert (last["type"], last["reason"], last["actor"]) == ("run_cancelled", "no trip", "ops")


@pytest.mark.parametrize("how", ["retry", "hand back", "cut"])
def test_an_attempt_in_flight_is_not_tried_again(local, app, run_id, how):
    repair(app, run_id, "cancel")
    if how == "retry":
        local.fail("flight", retryable=True)
    elif how == "cut":
        local.end_push("flight", "interrupted")
    else:
        hand_back(local, "flight", call("nap", sleep={"seconds": 5}))
    assert complete_in_turn(local) == ["cancel_flight"]
    assert app.statuses(run_id)["flight"] == app.run(run_id)["status"] == "cancelled"


def test_a_deadline_undoes_and_counts_afresh_after_a_repair(local, app, run_id):
    local.complete("flight")
    app.post("/workflows/flow/steps/note/pause").expect(200)
    local.complete("hotel")
    local.advance(600)
    assert app.run(run_id)["undoing"] == {"cause": "timeout"}
    assert complete_in_turn(local) == ["cancel_hotel", "cancel_flight"]
    assert app.run(run_id)["error"]["class"] == "run_timeout"
    repair(app, run_id, "redrive")
    complete_in_turn(local)
    local.advance(599)
    assert app.run(run_id)["undoing"] is None
    local.advance(1)
    assert app.run(run_id)["undoing"] == {"cause": "timeout"}


def test_time_in_a_queue_counts_towards_the_deadline(local, app):
    app.register({"a": {"dispatch": "pull"}}, concurrency={}, timeout_seconds=10)
    runs = [app.start(), app.start()]
    local.advance(10)
    assert [app.run(run_id)["error"]["class"] for run_id in runs] == ["run_timeout"] * 2


@pytest.mark.parametrize("mend", ["redrive", "skip"])
def test_a_failed_undo_stops_no_other_and_a_repair_only_finishes_it(local, app, run_id, mend):
    local.complete("flight")
    local.fail("hotel")
    local.fail("cancel_hotel")
    local.complete("cancel_flight")
    error = app.run(run_id)["error"]
    assert (error["class"], error["step"]) == ("undo_failed", "cancel_hotel")
    assert refused(app, run_id, "rewind", step="flight") and refused(
        app, run_id, "skip", step="hotel"
    )
    repair(app, run_id, mend, **({"step": "cancel_hotel"} if mend == "skip" else {}))
    assert complete_in_turn(local) == ([] if mend == "skip" else ["cancel_hotel"])
    error = app.run(run_id)["error"]
    assert (error["class"], error["step"]) == ("handler_error", "hotel")


def test_cancel_without_undo_ends_it_at_once(local, app, run_id):
    local.complete("flight")
    reply = app.post(f"/runs/{run_id}/cancel", {"undo": False}).expect(200)
    assert reply["run"]["status"] == "cancelled"
    assert [(each["code"], each["step"]) for each in reply["warnings"]] == [
        ("not_undone", "flight"),
        ("not_undone", "hotel"),
    ]
    assert repair(app, run_id, "redrive") == ["hotel", "note", "car"]


def test_a_skip_stands_and_what_follows_it_waits_for_the_work_that_is_redone(local, app, run_id):
    local.complete("flight")
    local.complete("hotel")
    local.fail("note")
    complete_in_turn(local)
    assert repair(app, run_id, "skip", step="note", output="by hand") == ["flight", "hotel", "car"]
    assert app.statuses(run_id)["note"] == "skipped"
    local.complete(only(local))
    local.complete(only(local))
    assert only(local)["inputs"] == {"note": "by hand"}


def test_each_item_that_was_sent_is_undone(local, app):
    each = {"for_each": "params.list", "max_parallel": 2}
    app.register({"book": each, "unbook": {"undoes": "book"}})
    run_id = app.start({"list": ["a", "b", "c", "d"]})
    local.complete(local.pushed("book", 0), output="A")
    repair(app, run_id, "cancel")
    local.fail(local.pushed("book", 1))
    local.complete(local.pushed("book", 2), output="C")
    undone = []
    while tasks := local.pushes():
        undone.append((tasks[0]["index"], tasks[0]["item"], tasks[0]["inputs"]["book"]))
        local.complete(tasks[0])
    assert undone == [(0, "a", "A"), (1, "b", None), (2, "c", "C")]
    repair(app, run_id, "redrive")
    assert [task["index"] for task in local.pushes()] == [0, 1]


def test_children_are_undone_before_their_parent_and_a_failed_undo_shows_there(local, app):
    app.register({"work": None, "more": {"depends_on": "work"}, "back": {"undoes": "work"}}, "kid")
    kid = {"depends_on": "pay", "workflow": {"id": "kid"}}
    app.register({"pay": None, "kid": kid, "refund": {"undoes": "pay"}, "unkid": {"undoes": "kid"}})
    run_id = app.start()
    local.complete("pay")
    local.complete("work")
    repair(app, run_id, "cancel")
    local.complete("more")
    local.fail(only(local))
    assert complete_in_turn(local) == ["refund"]
    assert app.run(run_id)["error"]["class"] == "undo_failed"
    repair(app, run_id, "redrive")
    assert complete_in_turn(local) == ["back"]
    assert app.run(run_id)["status"] == "cancelled"


def test_a_parent_with_no_undo_of_its_own_waits_for_its_childs(local, app):
    app.register({"work": None, "back": {"undoes": "work"}}, "kid")
    app.register({"kid": {"workflow": {"id": "kid"}}})
    run_id = app.start()
    work = only(local)
    repair(app, run_id, "cancel")
    local.complete(work)
    assert app.run(run_id)["undoing"] == {"cause": "cancelled"}
    local.fail("back")
    local.advance()
    assert app.run(run_id)["error"]["class"] == "undo_failed"
    repair(app, run_id, "redrive")
    assert complete_in_turn(local) == ["back"]
    assert app.run(run_id)["status"] == "cancelled"


def test_starting_can_wait_for_the_output(app):
    app.register({"nap": {"sleep": {"seconds": 0}}}, output="steps.nap.status")
    run = app.post("/runs?waitSeconds=5", {"workflow": "flow"}).expect(201)
    assert run["output"] == "completed"
