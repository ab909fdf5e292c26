import pytest

from foliot.engine.rules import steps
from foliot.store.db.transaction import Statement
from tests.engine.repairing import refused, repair

EACH = {"for_each": "params.list", "max_parallel": 2}
THEN = {"then": {"depends_on": "each"}}
STORED_FANS = Statement("SELECT item_counts FROM step WHERE item_counts IS NOT NULL")


def items(app, run_id, query=""):
    return app.items(f"/runs/{run_id}/steps/each/items?limit=2{query}")


def statuses(app, run_id):
    return [item["status"] for item in items(app, run_id)]


def open_indexes(local):
    return [task["index"] for task in local.pushes() if "index" in task]


def test_items_run_through_a_window_and_their_outputs_keep_their_order(local, app):
    app.register({"each": EACH} | THEN)
    run_id = app.start({"list": ["a", None, {"c": 1}], "other": 1})
    assert [(t["index"], t["item"], t["params"]) for t in local.pushes()] == [
        (0, "a", {"other": 1}),
        (1, None, {"other": 1}),
    ]
    step = app.run(run_id)["steps"]["each"]
    assert (step["status"], step["items"]) == (
        "running",
        {"total": 3, "pending": 1, "open": 2, "failed": 0},
    )
    assert statuses(app, run_id) == ["running", "running", "pending"]

    local.complete(local.pushed("each", 1), output="one")
    local.complete(local.pushed("each", 2))
    local.complete(local.pushed("each", 0), output="zero")
    then = local.pushed("then")
    assert then["inputs"] == {"each": ["zero", "one", None]}
    assert then["params"]["list"] == ["a", None, {"c": 1}]


@pytest.mark.parametrize(
    ("path", "output", "left"),
    [
        ("steps.list.output", [1], None),
        ("steps.list.output.page.rows", {"page": {"rows": [1], "n": 1}}, {"page": {"n": 1}}),
        ("steps.list.output.1", ["x", [1]], ["x", None]),
    ],
)
def test_an_item_is_not_sent_the_list_from_an_output(local, app, path, output, left):
    app.register({"list": None, "each": {"depends_on": "list", "for_each": path}})
    app.start({"long": "x" * 10_000})
    local.complete("list", output=output)
    task = local.pushed("each")
    assert (task["item"], task["inputs"], len(task["params"]["long"])) == (
        1,
        {"list": left},
        10_000,
    )


def test_a_list_in_the_state_is_read_once_while_the_rest_stays_current(local, app):
    app.register(
        {"list": None, "each": {"depends_on": "list", "for_each": "state.rows", "max_parallel": 1}}
    )
    app.start()
    local.complete("list", state={"rows": [1, 2]})
    local.complete("each", state={"rows": [9], "seen": 1})
    assert (local.pushed("each")["item"], local.pushed("each")["state"]) == (2, {"seen": 1})


@pytest.mark.parametrize(
    ("params", "problem"),
    [({}, "is missing"), ({"list": {}}, "not a list"), ({"list": [0] * 10_001}, "limit is 10000")],
)
def test_what_is_no_list_or_too_long_is_invalid_input(app, params, problem):
    app.register({"each": EACH})
    error = app.run(app.start(params))["error"]
    assert error["class"] == "invalid_input"
    assert problem in error["message"]


def test_an_empty_list_completes_and_the_longest_list_starts(local, app):
    app.register({"each": EACH})
    assert app.run(app.start({"list": []}))["steps"]["each"]["output"] == []
    app.start({"list": [0] * 10_000})
    assert open_indexes(local) == [0, 1]


def test_outputs_together_have_a_limit(local, app, monkeypatch):
    monkeypatch.setattr(steps, "MAX_ITEM_OUTPUT_BYTES", 10)
    app.register({"each": EACH})
    run_id = app.start({"list": [1, 2]})
    local.complete("each", "each", output="1234")
    assert app.run(run_id)["error"]["class"] == "output_too_large"


@pytest.fixture
def two_failed(local, app):
    app.register({"each": EACH} | THEN)
    run_id, task_ids = app.start({"list": list("abcde")}), []
    for index in range(5):
        task = local.pushed("each", index)
        task_ids.append(task["taskId"])
        local.fail(task, f"bad {index}") if index in (1, 3) else local.complete(task, output=index)
    return run_id, task_ids


def test_a_failed_item_stops_no_other_and_is_redriven_alone(local, app, two_failed):
    run_id, task_ids = two_failed
    run = app.run(run_id)
    assert run["steps"]["each"]["output"] == [0, None, 2, None, 4]
    assert run["error"]["message"] == "2 of 5 items failed. The first is item 1: bad 1"
    failed = items(app, run_id, "&status=failed")
    assert [(item["item"], item["error"]["message"]) for item in failed] == [
        ("b", "bad 1"),
        ("d", "bad 3"),
    ]

    assert repair(app, run_id, "redrive") == ["each", "then"]
    assert [task["taskId"] for task in local.pushes()] == [task_ids[1], task_ids[3]]
    local.complete("each", "each", output="again")
    assert local.pushed("then")["inputs"]["each"] == [0, "again", 2, "again", 4]


def test_an_item_is_skipped_alone(local, app, two_failed):
    run_id, _ = two_failed
    refused(app, run_id, "skip", step="each", index=0)
    refused(app, run_id, "skip", 400, step="each", index=5)
    repair(app, run_id, "skip", step="each", index=1, output="by hand")
    assert open_indexes(local) == [3]
    repair(app, run_id, "skip", step="each", index=3)
    assert local.pushed("then")["inputs"]["each"] == [0, "by hand", 2, None, 4]


def test_a_failed_item_is_redriven_while_the_others_go_on(local, app):
    app.register({"each": EACH})
    run_id = app.start({"list": list("abcd")})
    local.fail(local.pushed("each", 0))
    repair(app, run_id, "redrive")
    assert open_indexes(local) == [1, 2]
    local.complete(local.pushed("each", 1))
    assert open_indexes(local) == [2, 0]


def test_rewind_reads_the_list_again(local, app, two_failed):
    run_id, task_ids = two_failed
    repair(app, run_id, "rewind", step="each")
    assert statuses(app, run_id) == ["waiting"] * 2 + ["pending"] * 3
    assert not {task["taskId"] for task in local.pushes()} & set(task_ids)


def test_cancel_ends_every_item_and_redrive_keeps_those_that_completed(local, app):
    app.register({"each": EACH})
    run_id = app.start({"list": list("abcd")})
    local.complete(local.pushed("each", 0))
    late = local.pushes()
    repair(app, run_id, "cancel")
    local.complete(*late)
    assert statuses(app, run_id) == ["completed"] + ["cancelled"] * 3
    assert len(items(app, run_id, "&status=cancelled")) == 3

    repair(app, run_id, "redrive")
    assert open_indexes(local) == [1, 2]


def test_a_fan_whose_items_all_wait_says_why(local, app):
    app.register({"each": EACH | {"dispatch": "pull"}})
    run_id = app.start({"list": [1, 2, 3]})
    assert app.run(run_id)["steps"]["each"]["waiting"]["reason"] == "worker"
    local.advance(300)
    assert app.run(run_id)["stuck"]
    for _ in range(3):
        [task] = app.claim()
        for _ in range(2):
            app.answer(task, output=task["item"]).expect(200)
    assert app.run(run_id)["steps"]["each"]["output"] == [1, 2, 3]


def test_a_redrive_of_scattered_items_runs_just_those_and_keeps_the_steps_row_small(local, app):
    app.register({"each": EACH | {"dispatch": "pull", "max_parallel": 60}})
    run_id = app.start({"list": [0] * 60})
    for task in app.claim(max=60):
        ending = {"verb": "fail", "error": {"retryable": False}} if task["index"] % 2 else {}
        app.answer(task, **ending).expect(200)
    app.register({"each": EACH | {"dispatch": "pull"}})
    repair(app, run_id, "redrive", version="latest")

    [(stored,)] = local.store.read(lambda tx: tx.run(STORED_FANS))
    assert len(stored) < 40
    pending = app.items(f"/runs/{run_id}/steps/each/items?status=pending")
    assert [item["index"] for item in pending] == list(range(5, 60, 2))
    again = []
    while tasks := app.claim(max=2):
        again += [task["index"] for task in tasks if app.answer(task).expect(200)]
    assert sorted(again) == list(range(1, 60, 2))
    assert app.run(run_id)["status"] == "completed"


def test_an_allowed_failure_leaves_no_items_to_a_version_that_has_none(local, app):
    allowed = {"continue_on_error": True}
    app.register({"each": EACH | allowed, "other": None})
    run_id = app.start({"list": [1]})
    local.fail("each")
    app.register({"each": allowed, "other": None})
    assert repair(app, run_id, "redrive", version="latest") == []

    app.register({"each": None, "other": None})
    assert repair(app, run_id, "redrive", version="latest") == ["each"]
    assert "index" not in local.pushed("each")
    local.complete("each", "other")
    assert app.run(run_id)["status"] == "completed"
