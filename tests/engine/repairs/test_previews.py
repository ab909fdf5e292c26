import pytest

from tests.engine.calls.talking import signal
from tests.engine.repairing import repair

ORDER = {
    "ship": None,
    "arrive": {"depends_on": "ship"},
    "refund": {"depends_on": "ship", "trigger_rule": "one_failed"},
    "gift": {"depends_on": "ship", "when": {"path": "params.gift", "eq": True}},
    "late": {
        "depends_on": "ship",
        "trigger_rule": "all_done",
        "when": {"path": "state.late", "exists": True},
    },
    "log": {"depends_on": ["arrive", "refund"], "trigger_rule": "all_done"},
}


def preview(app, run_id, action, **body):
    reply = app.post(f"/runs/{run_id}/{action}", body | {"dryRun": True}).expect(200)
    plan = {each["step"]: each["action"] for each in reply["plan"]}
    return plan, [(each["code"], each["step"]) for each in reply["warnings"]]


def test_a_plan_has_the_clean_up_steps_and_reads_settled_conditions(local, app):
    app.register(ORDER)
    run_id = app.start({"gift": False})
    local.fail("ship")
    local.complete("refund")
    plan, warnings = preview(app, run_id, "redrive")
    assert plan == {
        "ship": "run",
        "arrive": "may_run",
        "refund": "may_run",
        "gift": "skip",
        "late": "may_run",
        "log": "run",
    }
    assert warnings[:2] == [("compensation_ran", "refund"), ("may_compensate_again", "refund")]
    plan, warnings = preview(app, run_id, "skip", step="ship")
    assert (plan["arrive"], plan["refund"]) == ("run", "skip")
    assert ("may_compensate_again", "refund") not in warnings


def test_a_stored_signal_is_shown_and_can_be_dropped(app):
    app.register({"ok": {"wait": {"signal": "yes", "fail_on": "no"}}})
    run_id = app.start()
    wait_id = app.run(run_id)["steps"]["ok"]["waiting"]["id"]
    signal(app, run_id, "no", waitId=wait_id)
    assert signal(app, run_id, "yes", 409, waitId=wait_id)["error"] == "not_waiting"
    signal(app, run_id, "yes")
    assert [each["name"] for each in app.run(run_id)["storedSignals"]] == ["yes"]
    assert preview(app, run_id, "redrive")[1] == [("stored_signal", "ok")]
    repair(app, run_id, "redrive", dropSignals=True)
    assert app.statuses(run_id) == {"ok": "waiting"}
    signal(app, run_id, "yes", 409, waitId=wait_id)


def test_skipping_items(local, app):
    app.register({"each": {"for_each": "params.list"}, "other": None})
    run_id = app.start({"list": [0, 1, 2, 3]})
    local.complete(local.pushed("each", 0), output="kept")
    for task in local.pushes():
        local.fail(task)
    assert preview(app, run_id, "skip", step="each")[1] == [
        ("replaces_outputs", "each"),
        ("also_redrives", "other"),
    ]
    assert ("also_redrives", "each") in preview(app, run_id, "skip", step="each", index=[1, 2])[1]
    repair(app, run_id, "skip", step="each", index="failed", output=0)
    assert app.run(run_id)["steps"]["each"]["output"] == ["kept", 0, 0, 0]


def test_a_rewind_says_that_it_undoes_nothing(local, app):
    app.register({"pay": None, "refund": {"undoes": "pay"}})
    run_id = app.start()
    local.complete("pay")
    assert preview(app, run_id, "rewind", step="pay") == (
        {"pay": "run", "refund": "may_run"},
        [("not_undone", "pay")],
    )


def test_warnings_about_the_family(local, app):
    app.register({"work": None}, "kid")
    app.register({"kid": {"workflow": {"id": "kid"}}})
    run_id = app.start()
    assert preview(app, local.pushed("work")["runId"], "cancel")[1] == [("fails_parent", None)]
    local.fail("work")
    local.advance()
    assert preview(app, run_id, "redrive")[1] == []
    app.register({"work": {"timeout_seconds": 5}}, "kid")
    assert preview(app, run_id, "redrive")[1] == [("child_keeps_version", "kid")]


def test_a_repair_of_undone_work_says_what_becomes_of_it(local, app):
    app.register({"pay": None, "ship": {"depends_on": "pay"}, "refund": {"undoes": "pay"}})
    run_id, charge = app.start(), {"name": "charge", "n": 1}
    declined = charge | {"error": {"message": "no", "retryable": False}}
    local.reply("pay", 500, {"error": {"message": "no", "call": charge}, "calls": [declined]})
    local.complete("refund")
    again = app.post(f"/runs/{run_id}/rewind", {"step": "pay", "call": charge, "dryRun": True})
    assert "was undone" in again.expect(200)["plan"][0]["why"]
    assert preview(app, run_id, "redrive")[1] == []
    assert preview(app, run_id, "skip", step="pay")[1] == [("compensation_ran", "refund")]

    before = app.run(run_id)
    refusal = app.post(f"/runs/{run_id}/skip", {"step": "pay", "call": charge}).expect(409)
    assert "was undone" in refusal["message"] and app.run(run_id) == before


def test_a_rewind_to_a_call_undoes_nothing_either(local, app):
    app.register({"pay": None, "refund": {"undoes": "pay"}})
    run_id, charge = app.start(), {"name": "charge", "n": 1}
    local.complete("pay", calls=[charge | {"output": 5}])
    assert preview(app, run_id, "rewind", step="pay", call=charge)[1] == [("not_undone", "pay")]


@pytest.mark.parametrize("kept", [{}, {"pay": None}])
@pytest.mark.parametrize("refund", ["not sent", "failed", "completed"])
def test_a_version_that_drops_an_undo_is_warned_of_if_the_work_stands(local, app, kept, refund):
    app.register({"pay": None, "ship": {"depends_on": "pay"}, "refund": {"undoes": "pay"}})
    run_id = app.start()
    local.complete("pay")
    if refund == "not sent":
        app.post(f"/runs/{run_id}/cancel", {"undo": False}).expect(200)
    else:
        local.fail("ship")
        (local.fail if refund == "failed" else local.complete)("refund")
    app.register(kept | {"ship": None})
    warnings = preview(app, run_id, "redrive", version="latest")[1]
    assert warnings == ([] if refund == "completed" else [("not_undone", "pay")])
