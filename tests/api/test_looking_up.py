"""Narrow questions about runs, jobs and people, as the console asks them."""

from tests.support.databases import READONLY_TOKEN

PULL = {"dispatch": "pull"}


def test_runs_are_found_by_id_only_within_reach(local, app):
    other = local.new_app("other")
    for each in (app, other):
        each.register({"work": PULL})
    ours, _, theirs = app.start(), app.start(), other.start()
    address = f"/runs?id={ours},{theirs},%00"
    assert {run["id"] for run in local.items(address)} == {ours, theirs}
    assert [run["id"] for run in local.using(app.key).items(address)] == [ours]
    assert local.items(f"{address}&status=failed") == []
    assert "id" in local.get("/runs?id=" + ",".join("x" * 101)).expect(400)["fields"]


def test_history_is_narrowed_and_paged(app):
    app.register({"a": PULL, "b": PULL})
    run_id = app.start()
    for task in app.claim(max=2):
        app.answer(task).expect(200)
    app.post(f"/runs/{run_id}/rewind", {"step": "b"}).expect(200)

    def types(query):
        return [event["type"] for event in app.items(f"/runs/{run_id}/history?limit=1&{query}")]

    assert types("hasActor=true") == ["run_started", "run_rewound"]
    assert types("step=a") == ["attempt_started", "step_completed"]
    assert types("step=b&type=step_completed,run_rewound") == ["step_completed", "run_rewound"]


def test_a_stopped_job_lists_the_runs_that_it_did_not_reach(local, app):
    other = local.new_app("other")
    for each in (app, other):
        each.register({"work": PULL}, key="params.n")
    run_ids = [app.start({"n": "ours"}), other.start({"n": "theirs"}), *map(str, range(600))]
    job = app.post("/bulk-jobs", {"action": "cancel", "runIds": run_ids, "batch": "b\0"}).json
    other.post("/bulk-jobs", {"action": "cancel", "runIds": ["x"]}).expect(202)
    app.post(f"/bulk-jobs/{job['id']}/cancel").expect(200)

    left = app.items(f"/bulk-jobs/{job['id']}/results?status=not_reached&limit=450")
    assert [result["runId"] for result in left] == run_ids
    assert [result["key"] for result in left[:2]] == ["ours", None]
    assert [each["appId"] for each in local.items("/runs/bulk-jobs?limit=1")] == ["other", app.id]
    assert [each["id"] for each in local.items("/runs/bulk-jobs?batch=b%00")] == [job["id"]]
    assert local.using(other.key).items("/runs/bulk-jobs?batch=b%00") == []


def test_the_last_resumption_is_kept(app):
    def change(verb, reason):
        app.post(f"/workflows/flow/steps/work/{verb}", {"reason": reason}).expect(200)
        return [(c["paused"], c["reason"]) for c in app.get("/workflows/flow").json["pauseChanges"]]

    app.register({"work": PULL})
    assert change("resume", "it was not paused") == []
    for reason in ("first", "second\0"):
        assert change("pause", "outage") == [(True, "outage")]
        assert change("resume", reason) == [(False, reason)]


def test_only_an_operator_is_told_the_value_that_allows_a_handler(local):
    app = local.new_app("inside", "http://10.1.2.3/tasks")
    assert "10.1.2.3/32" in app.get("/health").json["handlerProblem"]
    told = app.using(READONLY_TOKEN).get("/health").json["handlerProblem"]
    assert "ask whoever runs the server" in told and "10.1" not in told
