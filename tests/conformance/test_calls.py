import re
from urllib.parse import urlsplit

import pytest

from tests.conformance.apps import eventually


def test_a_loop_with_sleeps_and_waits_does_each_piece_of_work_once(app):
    run_id = app.start("loop")
    app.until_waiting_for(run_id, "last")
    app.signal(run_id, "go", {"id": 2**63 + 1})
    work = ["work 0", "work 1", "work 2"]
    assert app.ended(run_id)["output"] == [
        work,
        None,
        {"signal": "go", "payload": {"id": 2**63 + 1}},
    ]
    assert [note for note in app.notes(run_id) if note != "top"] == work


def test_calls_have_keys_and_a_client_spares_the_replays(app):
    run_id = app.start("chain", {"big": 2**53})
    task_id, ids, total = app.ended(run_id)["output"]
    assert (ids, total) == ([f"{task_id}:link:{n}" for n in (1, 2, 3)], 2**53 + 1)
    assert [call["id"] for call in app.calls(run_id, "chain")][:3] == ids
    assert len(app.notes(run_id)) == (5 if app.way == "push" else 1)


def test_a_run_has_attempts_of_its_own_under_one_key(app):
    run_id = app.start("flaky", {"failures": 1}, retry={"max_attempts": 1})
    assert app.ended(run_id)["output"] == "charged"
    [call] = app.calls(run_id, "flaky")
    assert app.notes(run_id) == [f"{call['id']} 1", f"{call['id']} 2"]


def test_a_failed_call_can_be_caught(app):
    step = app.do("flaky", {"failures": 2, "catch": True})
    assert step["output"] == ["charge", 1, "handler_error"]


def test_one_that_is_not_caught_fails_the_step_and_can_be_skipped(app):
    run_id = app.start("flaky", {"failures": 2})
    error = app.ended(run_id)["error"]
    assert error["call"] == {"name": "charge", "n": 1} and "declined" in error["message"]
    skip = {"step": "flaky", "call": error["call"], "output": "by hand"}
    app.api.post(f"/runs/{run_id}/skip", skip).expect(200)
    assert (app.ended(run_id)["output"], len(app.notes(run_id))) == ("by hand", 2)


def test_a_child_gives_its_result_or_its_failure(app):
    app.api.register({"stumble": app.task()}, "kid")
    assert app.do("parent", {"how": "crash"})["output"] == {"attempt": 2}
    assert app.do("parent", {"how": "fail"})["output"] == "the child failed"


def test_a_link_answers_the_wait_of_its_name(app, server):
    run_id = app.start("ask")
    [link] = eventually(lambda: app.notes(run_id))
    assert server.deliver(urlsplit(link).path, {"by": "link"}).status < 300
    assert app.ended(run_id)["output"] == {"signal": "go", "payload": {"by": "link"}}


def test_a_hand_back_passes_catch_and_finally_unrecorded(app):
    run_id = app.start("guarded")
    app.until_waiting_for(run_id, "last")
    assert app.notes(run_id) == []
    app.signal(run_id, "go")
    assert (app.ended(run_id)["output"], app.notes(run_id)) == ("done", ["finally"])


def test_branches_go_on_in_the_order_that_their_calls_ended(app):
    run_id = app.start("branches")
    app.signal(run_id, "other")
    app.until_noted(run_id, "other")
    app.signal(run_id, "go")
    assert app.ended(run_id)["output"] == app.notes(run_id) == ["other", "go"]


def test_the_loser_of_a_race_holds_nothing_up(app):
    run_id = app.start("race")
    assert app.ended(run_id)["output"] == "the timer won"
    statuses = {call["name"]: call["status"] for call in app.calls(run_id, "race")}
    assert statuses == {"last": "abandoned", "timer": "completed", "after": "completed"}


MISTAKES = {
    "nested": "'inner' was made inside another call",
    "patch": "patch_?[sS]tate was used inside a call",
    "signal": r"`signals: \[go, other, typo\]`",
    "name": "1 to 128 printable",
    "result": "call 'early' #1 cannot be made",
    "large": "1,048,578 bytes, over the limit",
    "not JSON": "the output of call 'ratio' #1 is not JSON",
    "defer": "Defer, which only a step can",
    "unawaited": "call 'forgotten' #1 was never awaited",
}


@pytest.mark.parametrize("how", MISTAKES)
def test_a_mistake_fails_the_step_for_good_even_if_it_is_caught(handler, how):
    step = handler.do("err", {"how": how})
    assert (step["status"], step["attempts"]) == ("failed", 1)
    assert re.search(MISTAKES[how], step["error"]["message"])
