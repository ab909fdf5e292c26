"""Undoing, where child runs take part."""

import pytest

from foliot.store.runs import family
from tests.engine.calls.talking import call, hand_back, record, seen
from tests.engine.repairing import repair

KID = {"work": None, "back": {"undoes": "work"}}
CHILD_CALL = call("c", workflow={"id": "kid"})


def pushed(local):
    return [task["step"] for task in local.pushes()]


@pytest.mark.parametrize("mended", [False, True])
def test_one_redrive_of_a_parent_tries_its_childs_failed_undo_once(local, app, mended):
    app.register(KID, "kid")
    app.register({"kid": {"workflow": {"id": "kid"}}})
    run_id = app.start()
    local.fail("work")
    local.fail("back")
    local.advance()
    repair(app, run_id, "redrive")
    if mended:
        local.complete("back")
        assert pushed(local) == ["work"]
    else:
        local.fail("back")
        assert pushed(local) == []
        assert app.run(run_id)["error"]["class"] == "undo_failed"


def redrive_a_function_whose_child_was_not_undone(local, app):
    app.register(KID, "kid")
    app.register({"f": None})
    run_id = app.start()
    hand_back(local, "f", CHILD_CALL)
    local.fail("work")
    local.fail("back")
    local.reply("f", 500, {"error": {"message": "no", "call": {"name": "c", "n": 1}}})
    repair(app, run_id, "redrive")


def test_and_so_does_that_of_a_function(local, app):
    redrive_a_function_whose_child_was_not_undone(local, app)
    hand_back(local, "f", CHILD_CALL)
    local.fail("back")
    local.advance(1)
    assert pushed(local) == ["f"]
    assert local.pushed("f")["calls"][0]["error"]["class"] == "undo_failed"


def test_a_function_hears_of_its_other_calls_while_it_waits_for_a_childs_undoing(local, app):
    redrive_a_function_whose_child_was_not_undone(local, app)
    hand_back(local, "f", CHILD_CALL, call("nap", sleep={"seconds": 5}))
    assert pushed(local) == ["back"]
    local.advance(5)
    assert [each[::2] for each in seen(local.pushed("f"))] == [
        ("nap", "completed"),
        ("c", "waiting"),
    ]
    hand_back(local, "f", CHILD_CALL)
    local.complete("back")
    local.advance(1)
    local.complete("work")
    assert seen(local.pushed("f"))[1][::2] == ("c", "completed")


def test_a_function_starts_no_child_in_a_run_that_is_being_undone(local, app):
    app.register(KID, "kid")
    app.register({"f": None, "unf": {"undoes": "f"}})
    run_id = app.start()
    repair(app, run_id, "cancel")
    record(app, local.pushed("f"), CHILD_CALL).expect(200)
    assert pushed(local) == ["f"]
    hand_back(local, "f", CHILD_CALL)
    assert pushed(local) == ["unf"]


def test_items_are_undone_by_a_child_each(local, app):
    app.register({"release": None}, "kid")
    paths = {"what": "item", "ref": "steps.book.output.ref"}
    unbook = {"undoes": "book", "workflow": {"id": "kid", "params_map": paths}}
    app.register({"book": {"for_each": "params.list"}, "unbook": unbook})
    run_id = app.start({"list": ["a", "b"]})
    local.complete(local.pushed("book", 0), output={"ref": 1})
    local.fail("book")
    first, second = sorted(local.pushes(), key=lambda task: task["params"]["what"])
    assert (first["params"], second["params"]) == ({"what": "a", "ref": 1}, {"what": "b"})
    local.complete(first)
    local.fail(second)
    local.advance()
    assert app.run(run_id)["error"]["class"] == "undo_failed"
    repair(app, run_id, "redrive")
    assert [task["taskId"] for task in local.pushes()] == [second["taskId"]]
    local.complete("release")
    local.advance()
    assert app.run(run_id)["error"]["step"] == "book"
    repair(app, run_id, "redrive")
    assert pushed(local) == ["book", "book"]


def test_a_child_that_is_undone_does_not_read_its_siblings(local, app, monkeypatch):
    app.register(KID, "kid")
    app.register({"each": {"for_each": "params.list", "workflow": {"id": "kid"}}})
    app.start({"list": [1, 2, 3]})
    read, make = [], family.Member._make
    monkeypatch.setattr(family.Member, "_make", lambda row: read.append(row) or make(row))
    local.fail("work")
    local.complete("back")
    assert (pushed(local), read) == (["work", "work"], [])


def test_a_child_waits_for_the_undoing_of_its_own_descendants(local, app):
    app.register(KID, "kid")
    app.register({"kid": {"workflow": {"id": "kid"}}}, "lower")
    app.register({"lower": {"workflow": {"id": "lower"}}}, "upper")
    app.register({"upper": {"workflow": {"id": "upper"}}})
    run_id = app.start()
    local.advance()
    upper = app.run(run_id)["steps"]["upper"]["childRunId"]
    repair(app, upper, "cancel")
    local.complete("work")
    assert app.run(upper)["undoing"] == {"cause": "cancelled"}
    local.complete("back")
    local.advance()
    assert app.run(upper)["status"] == "cancelled"
