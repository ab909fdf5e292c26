import pytest

from tests.engine.repairing import repair

REPLACE = {"key": ["params.repo", "params.number"], "queue": "replace"}
PULL = {"dispatch": "pull"}


def push(app, number=1):
    return app.start({"repo": "web", "number": number})


def statuses(app, *runs):
    return [app.run(run)["status"] for run in runs]


def claimed(local, app):
    local.advance()
    return app.claim(max=10)


def test_a_new_run_cancels_the_older_and_starts_once_their_attempts_have_ended(local, app):
    app.register({"build": PULL}, concurrency=REPLACE)
    first, other = push(app), push(app, 2)
    stale, _ = claimed(local, app)
    second, third = push(app), push(app, "1")
    assert statuses(app, first, second, third, other) == ["cancelled"] * 2 + ["running"] * 2
    assert app.history(first)[-1]["reason"] == "a newer run with its key replaced it"
    assert claimed(local, app) == []
    app.answer(stale).expect(409)
    assert [task["runId"] for task in claimed(local, app)] == [third]


def test_with_a_sleep_first_it_is_a_debounce(local, app):
    app.register(
        {"calm": {"sleep": {"seconds": 10}}, "build": {"depends_on": "calm"}}, concurrency=REPLACE
    )
    for _ in range(3):
        last = push(app)
        local.advance(9)
    assert local.pushes() == []
    local.advance(1)
    assert [task["runId"] for task in local.pushes()] == [last]


def test_it_waits_for_the_undoing_which_a_still_newer_run_leaves_alone(local, app):
    app.register(
        {
            "lease": PULL,
            "use": {"depends_on": "lease", "wait": {"signal": "go"}},
            "free": PULL | {"undoes": "lease"},
        },
        concurrency=REPLACE,
    )
    first = push(app)
    app.answer(*claimed(local, app)).expect(200)
    second = push(app)
    [undo] = claimed(local, app)
    third = push(app)
    assert (undo["runId"], undo["step"], claimed(local, app)) == (first, "free", [])
    app.answer(undo).expect(200)
    assert [(task["runId"], task["step"]) for task in claimed(local, app)] == [(third, "lease")]
    assert statuses(app, first, second) == ["cancelled", "cancelled"]


@pytest.mark.parametrize("params", [{}, {"repo": "web"}], ids=["no key", "half a key"])
def test_a_run_that_lacks_the_key_cancels_none(app, params):
    app.register({"build": PULL}, concurrency=REPLACE)
    runs = [app.start(params) for _ in range(3)]
    assert statuses(app, *runs) == ["running"] * 3
    assert len(app.items("/runs?waitingFor=concurrency")) == 2


def test_a_reopened_run_cancels_none(local, app):
    app.register({"build": PULL}, concurrency={"queue": "replace"})
    first, second = app.start(), app.start()
    repair(app, first, "redrive")
    assert [task["runId"] for task in claimed(local, app)] == [second]
    assert statuses(app, first, second) == ["running", "running"]


def test_one_that_waits_to_be_undone_shields_none_behind_it(local, app):
    steps = {"do": PULL, "hang": {"wait": {"signal": "go"}}, "back": PULL | {"undoes": "do"}}
    app.register(steps, concurrency={"queue": "replace"})
    first = app.start()
    app.answer(*claimed(local, app)).expect(200)
    repair(app, first, "cancel", undo=False)
    second, third = app.start(), app.start()
    claimed(local, app)
    for reopened in (first, second):
        repair(app, reopened, "redrive")
    app.start()
    local.advance()
    assert [app.run(run)["undoing"] is not None for run in (first, third)] == [True, True]
    assert statuses(app, second) == ["cancelled"]


def test_an_ancestor_is_never_cancelled(local, app):
    again = {"when": {"path": "params.deep", "eq": True}, "workflow": {"id": "flow"}}
    app.register({"again": again, "work": None}, concurrency={"queue": "replace"})
    app.start({"deep": True})
    local.complete(*local.pushes())
    local.advance()
    assert [run["status"] for run in app.items("/runs")] == ["completed"] * 2


def test_the_way_of_queueing_stays_with_the_runs_version(local, app):
    app.register({"build": PULL}, concurrency={"limit": 2})
    old = [app.start() for _ in range(3)]
    app.register({"build": PULL}, concurrency={"queue": "replace"})
    local.advance()
    assert statuses(app, *old) == ["running"] * 3
    new = app.start()
    assert [task["runId"] for task in claimed(local, app)] == [new]
    assert statuses(app, *old) == ["cancelled"] * 3
