"""Moving a run to a version whose undo steps or functions differ."""

import pytest

from tests.engine.calls.talking import call, hand_back, signal
from tests.engine.repairing import refused, repair

EACH = {"for_each": "params.list"}
UNBOOK = {"unbook": {"undoes": "book"}}
TRIP = {
    "flight": None,
    "hotel": {"depends_on": "flight"},
    "cancel_flight": {"undoes": "flight"},
    "cancel_hotel": {"undoes": "hotel"},
}


def pushed(local):
    return [task["step"] for task in local.pushes()]


@pytest.mark.parametrize(("before", "after"), [({}, EACH), (EACH, {})])
def test_work_that_may_be_undone_cannot_gain_or_lose_its_items(local, app, before, after):
    rest = {"pay": {"depends_on": "book"}} | UNBOOK
    app.register({"book": before} | rest)
    run_id = app.start({"list": ["a"]})
    local.complete("book")
    app.register({"book": after} | rest)
    assert "'book' has acted" in refused(app, run_id, "redrive", version="latest")
    local.fail("pay")
    local.complete("unbook")
    assert repair(app, run_id, "redrive", version="latest") == ["book", "pay"]


def test_a_move_does_not_forget_items_that_are_yet_to_be_undone(local, app):
    app.register({"book": EACH} | UNBOOK)
    run_id = app.start({"list": ["a"]})
    local.fail("book")
    local.fail("unbook")
    app.register({"book": EACH | {"dispatch": "pull"}} | UNBOOK)
    assert "'book' has acted" in refused(app, run_id, "redrive", version="latest")
    repair(app, run_id, "redrive")
    assert local.pushed("unbook")["item"] == "a"


def test_items_that_were_cancelled_do_not_outlive_their_list(local, app):
    rest = {"pay": None, "refund": {"undoes": "pay"}}
    app.register({"book": EACH | {"dispatch": "pull"}} | rest)
    run_id = app.start({"list": ["a"]})
    local.complete("pay")
    repair(app, run_id, "cancel")
    local.fail("refund")
    app.register({"book": None} | rest)
    repair(app, run_id, "redrive", version="latest")
    local.complete("refund")
    repair(app, run_id, "redrive")
    assert sorted(pushed(local)) == ["book", "pay"]


@pytest.fixture
def half_undone(local, app):
    app.register(TRIP)
    run_id = app.start()
    local.complete("flight")
    local.fail("hotel")
    local.complete("cancel_hotel")
    local.fail("cancel_flight")
    return run_id


def test_an_undo_step_may_be_renamed_unless_it_has_done_its_work(local, app, half_undone):
    app.register({name.replace("cancel", "release"): spec for name, spec in TRIP.items()})
    assert "would do so again" in refused(app, half_undone, "redrive", version="latest")
    app.register({name.replace("cancel_f", "release_f"): spec for name, spec in TRIP.items()})
    assert repair(app, half_undone, "redrive", version="latest") == ["release_flight"]
    local.complete("release_flight")
    assert app.run(half_undone)["error"]["step"] == "hotel"


def test_an_undo_step_that_is_now_for_other_work_runs_for_that(local, app, half_undone):
    app.register({"flight": None, "hotel": TRIP["hotel"], "cancel_hotel": {"undoes": "flight"}})
    assert repair(app, half_undone, "redrive", version="latest") == ["cancel_hotel"]
    assert local.pushed("cancel_hotel")["undoes"]["step"] == "flight"


def test_a_function_does_not_wait_on_for_a_signal_that_the_version_drops(local, app):
    app.register({"f": {"signals": ["paid"]}})
    run_id = app.start()
    hand_back(local, "f", call("a", output=1))
    hand_back(local, "f", call("w", wait={"signals": ["paid"]}))

    app.register({"f": {"signals": ["settled"]}})
    assert repair(app, run_id, "redrive", version="latest") == ["f"]
    assert [each["name"] for each in local.pushed("f")["calls"]] == ["a"]
    hand_back(local, "f", call("w", wait={"signals": ["settled"]}))
    signal(app, run_id, "settled")
    assert local.pushed("f")["calls"][-1]["output"]["signal"] == "settled"
