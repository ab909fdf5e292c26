import pytest

SEND = {"workflow": "order", "key": "params.order", "name": "delivered", "payload": "params.note"}


@pytest.fixture(autouse=True)
def workflows(app):
    app.register({"await": {"wait": {"signal": "delivered"}}}, workflow="order", key="params.id")
    app.register({"tell": {"signal": SEND, "retry": {"max_attempts": 3}}})


def test_a_signal_that_comes_first_reaches_the_newest_run_with_its_key(local, app):
    sender = app.start({"order": 102, "note": "porch"})
    local.advance()
    step = app.run(sender)["steps"]["tell"]
    assert (step["waiting"]["reason"], step["error"]["class"]) == ("retry", "run_not_found")

    older, newer = (app.start({"id": "102"}, workflow="order") for _ in range(2))
    local.advance(2)
    assert app.run(sender)["steps"]["tell"]["output"] == {"runId": newer}
    assert app.run(newer)["steps"]["await"]["output"]["payload"] == "porch"
    assert app.run(older)["status"] == "running"

    late = app.start({"order": 102})
    local.advance()
    assert app.run(late)["error"]["class"] == "signal_rejected"


def test_a_run_of_another_app_is_never_found(local, app):
    other = local.new_app("other")
    other.register({"await": {"wait": {"signal": "delivered"}}}, workflow="order", key="params.id")
    other.start({"id": 1}, workflow="order")
    sender = app.start({"order": 1})
    for _ in range(3):
        local.advance(10)
    assert app.run(sender)["error"]["class"] == "run_not_found"


def test_a_missing_key_is_invalid_input(local, app):
    sender = app.start()
    local.advance()
    assert app.run(sender)["error"]["class"] == "invalid_input"


def test_a_run_can_signal_itself(local, app):
    steps = {"await": {"wait": {"signal": "delivered"}}, "tell": {"signal": SEND}}
    app.register(steps, workflow="order", key="params.order")
    run_id = app.start({"order": 1}, workflow="order")
    local.advance()
    assert app.run(run_id)["status"] == "completed"
