"""The batch form of `complete`."""

import pytest

from foliot.engine.tasks import answers

PULL = {"dispatch": "pull"}


def entry(task, **more):
    return {"taskId": task["taskId"], "attemptToken": task["attemptToken"], **more}


def complete(app, *entries):
    results = app.post("/tasks/complete", {"items": entries}).expect(200)["items"]
    assert [result["taskId"] for result in results] == [each["taskId"] for each in entries]
    return [result.get("error", result["status"]) for result in results]


def claim_new(app):
    app.start()
    [task] = app.claim()
    return task


def test_each_entry_fares_as_it_would_alone(local, app):
    other = local.new_app("other")
    for each in (app, other):
        each.register({"work": PULL})
    good, cancelled, huge, guessed = (claim_new(app) for _ in range(4))
    foreign = claim_new(other)
    app.post(f"/runs/{cancelled['runId']}/cancel").expect(200)
    expected = [
        (entry(foreign), "task_not_found"),
        (entry(guessed, attemptToken="wrong"), "stale_attempt"),
        (entry(huge, output="x" * 2**20), "ok"),
        (entry(cancelled), "stale_attempt"),
        (entry(good, output=1, state={"n": 1}), "ok"),
        (entry(good, output=2, state={"n": 2}), "ok"),
        (entry(good, taskId="nonsense"), "task_not_found"),
    ]
    entries, results = zip(*expected, strict=True)
    assert complete(app, *entries) == list(results)
    run, history = app.run(good["runId"]), app.history(good["runId"])
    assert (run["status"], run["steps"]["work"]["output"]) == ("completed", 1)
    assert run["state"] == {"n": 1}
    assert app.run(huge["runId"])["error"]["class"] == "output_too_large"
    assert app.statuses(guessed["runId"]) == other.statuses(foreign["runId"]) == {"work": "running"}

    assert complete(app, *entries) == list(results)
    assert app.history(good["runId"]) == history


def test_a_full_batch_of_one_run_is_applied_in_the_order_given(app):
    fan = PULL | {"for_each": "params.n", "max_parallel": 100}
    app.register({"each": fan, "next": PULL | {"depends_on": ["each"]}})
    app.start({"n": list(range(100))})
    tasks = sorted(app.claim(max=100), key=lambda task: -task["item"])
    entries = [entry(task, output=task["item"], state={"last": task["item"]}) for task in tasks]
    assert complete(app, *entries) == ["ok"] * 100
    [following] = app.claim()
    assert (following["inputs"], following["state"]) == ({"each": list(range(100))}, {"last": 0})


def test_one_transaction_takes_the_runs_in_order_and_a_fault_undoes_all(app, monkeypatch):
    app.register({"work": PULL})
    tasks = sorted((claim_new(app) for _ in range(3)), key=lambda task: task["runId"])
    seen, answer = [], answers.answer

    def last_one_breaks(engine, tx, app_id, task_id, *rest):
        seen.append(task_id)
        assert task_id != tasks[-1]["taskId"]
        return answer(engine, tx, app_id, task_id, *rest)

    monkeypatch.setattr(answers, "answer", last_one_breaks)
    app.post("/tasks/complete", {"items": [entry(task) for task in tasks[::-1]]}).expect(500)
    assert seen == [task["taskId"] for task in tasks]
    assert [app.run(task["runId"])["status"] for task in tasks] == ["running"] * 3


def test_bad_input_is_named_and_records_nothing(app):
    app.register({"work": PULL})
    task = claim_new(app)
    good = entry(task)
    for items, field in [
        ([], "items"),
        ([good] * 101, "items"),
        (good, "items"),
        ([good, None], "items.1"),
        ([good, {"taskId": "t"}], "items.1.attemptToken"),
        ([good, good | {"state": []}], "items.1.state"),
        ([good, good | {"outptu": 1}], "items.1.outptu"),
    ]:
        assert list(app.post("/tasks/complete", {"items": items}).expect(400)["fields"]) == [field]
    app.post("/tasks/complete", {"items": [good | {"output": "x" * 2**20}] * 3}).expect(413)
    assert app.statuses(task["runId"]) == {"work": "running"}


@pytest.mark.parametrize("member", ["taskId", "attemptToken"])
def test_a_nul_in_one_entry_spares_the_others(app, member):
    app.register({"work": PULL | {"limit": {"concurrency": 1}}})
    good = entry(claim_new(app))
    assert complete(app, good | {member: good[member] + "\0"}, good) == ["stale_attempt", "ok"]
