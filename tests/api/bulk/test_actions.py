"""What a job does to its runs."""

import pytest

from foliot.common.clock import format_time
from foliot.engine.control import Control
from foliot.errors import Unavailable
from tests.api.bulk.jobs import CHAIN, failed_runs

WAITING = {"reserve": None, "approve": {"wait": {"signal": "approved"}}}


def test_a_redrive_reports_its_progress_and_is_named_in_each_history(local, app, jobs):
    run_ids = failed_runs(local, app, 3)
    body = {"action": "redrive", "filter": {"status": "failed"}, "reason": "carrier\0 is back"}
    made = app.post("/bulk-jobs", body).expect(202)
    assert made == {
        "id": made["id"],
        "appId": "shop",
        "action": "redrive",
        "status": "running",
        "total": 3,
        "done": 0,
        "succeeded": 0,
        "failed": 0,
        "reason": "carrier\0 is back",
        "actor": "ops",
        "dryRun": False,
        "fromJob": None,
        "batch": None,
        "perSecond": None,
        "cancelled": None,
        "createdAt": format_time(local.now),
        "endedAt": None,
        "args": {},
        "filter": {"status": "failed"},
    }
    jobs.work()
    ended = {"status": "completed", "done": 3, "succeeded": 3, "endedAt": made["createdAt"]}
    assert jobs.view(made["id"]) == made | ended
    assert [(r["runId"], r["status"], r["willRun"]) for r in jobs.results(made["id"])] == [
        (run_id, "succeeded", ["ship"]) for run_id in run_ids
    ]
    for run_id in run_ids:
        [event] = [event for event in app.history(run_id) if event["type"] == "run_redriven"]
        assert (event["actor"], event["bulkJobId"]) == ("ops", made["id"])
        assert event["reason"] == "carrier\0 is back"
    assert [task["runId"] for task in local.pushes()] == run_ids


def test_each_action_takes_its_arguments(local, app, jobs):
    moved, rewound, skipped, edited, purged = failed_runs(local, app, 5)
    app.register(CHAIN | {"thank": {"depends_on": ["ship"]}})
    app.register(WAITING, "waiting")
    cancelled, signalled = app.start(workflow="waiting"), app.start(workflow="waiting")

    jobs.do("redrive", runIds=[moved], args={"version": "latest"})
    jobs.do("rewind", runIds=[rewound], args={"step": "reserve"})
    jobs.do("skip", runIds=[skipped], args={"step": "ship", "output": {"by": "hand"}})
    jobs.do("edit_state", runIds=[edited], args={"patch": {"n": 2**60}, "stateVersion": 0})
    jobs.do("purge", runIds=[purged])
    jobs.do("cancel", runIds=[cancelled])
    jobs.do("signal", runIds=[signalled], args={"name": "approved", "payload": "a\0b"})

    assert app.run(moved)["version"] == 2
    assert app.statuses(rewound) == {"reserve": "waiting", "ship": "pending"}
    assert app.run(skipped)["steps"]["ship"]["output"] == {"by": "hand"}
    assert app.run(edited)["state"] == {"n": 2**60}
    assert app.get(f"/runs/{purged}").status == 404
    assert app.run(cancelled)["status"] == "cancelled"
    assert app.run(signalled)["steps"]["approve"]["output"]["payload"] == "a\0b"


@pytest.mark.parametrize(
    ("action", "args"),
    [
        ("cancel", {}),
        ("redrive", {}),
        ("rewind", {"step": "reserve"}),
        ("skip", {"step": "ship"}),
        ("edit_state", {"patch": {"a": 1}}),
        ("signal", {"name": "approved"}),
        ("purge", {}),
    ],
)
def test_a_dry_run_changes_nothing_and_agrees_with_the_real_job(local, app, jobs, action, args):
    app.register(WAITING, "waiting")
    run_ids = [*failed_runs(local, app, 1), app.start(workflow="waiting")]

    def everything():
        return [(app.run(run_id), app.history(run_id)) for run_id in run_ids], local.pushes()

    before = everything()
    preview = jobs.do(action, runIds=run_ids, args=args, dryRun=True, perSecond=0.01)
    assert everything() == before
    assert jobs.view(preview)["succeeded"] >= 1
    assert jobs.results(jobs.do(action, runIds=run_ids, args=args)) == jobs.results(preview)


def test_a_refusal_is_one_runs_result_and_results_can_be_filtered(local, app, jobs):
    [foreign] = failed_runs(local, local.new_app("other"), 1)
    first, last = failed_runs(local, app, 2)
    completed = app.start()
    local.complete("reserve", "ship")
    job = jobs.do("redrive", runIds=[first, foreign, "no\0such", completed, first, last])

    view = jobs.view(job)
    assert (view["total"], view["done"], view["succeeded"], view["failed"]) == (5, 5, 2, 3)
    _, of_another_app, missing, refused, _ = jobs.results(job, "limit=2")
    assert of_another_app == missing | {"runId": foreign}
    assert (missing["runId"], missing["error"]) == ("no\0such", "run_not_found")
    assert "it is completed" in refused["message"]
    assert local.app("other").run(foreign)["status"] == "failed"

    assert [r["runId"] for r in jobs.results(job, "status=succeeded&limit=1")] == [first, last]
    assert jobs.results(job, "status=failed") == [of_another_app, missing, refused]
    assert jobs.results(job, "error=not_allowed") == [refused]
    assert jobs.results(job, "runId=no%00such") == [missing]
    assert jobs.results(job, "error=%00") == []


def break_after_acting(monkeypatch, run_id, fault):
    redrive = Control.redrive

    def breaking(control, record):
        will_run = redrive(control, record)
        if record.uuid == run_id:
            fault(control.tx)
        return will_run

    monkeypatch.setattr(Control, "redrive", breaking)


@pytest.mark.parametrize(
    "fault", [lambda tx: 1 / 0, lambda tx: tx._db.execute_sql("SELECT * FROM nowhere")]
)
def test_a_bug_undoes_its_own_run_and_stops_no_other(local, app, jobs, monkeypatch, caplog, fault):
    run_ids = failed_runs(local, app, 3)
    history = app.history(run_ids[1])
    break_after_acting(monkeypatch, run_ids[1], fault)
    job = jobs.do("redrive", runIds=run_ids)
    assert [result["error"] for result in jobs.results(job)] == [None, "internal_error", None]
    assert [app.run(run_id)["status"] for run_id in run_ids] == ["running", "failed", "running"]
    assert app.history(run_ids[1]) == history
    assert run_ids[1] in caplog.text


def test_an_outage_is_blamed_on_no_run(local, app, jobs, monkeypatch):
    [run_id] = failed_runs(local, app, 1)
    job = jobs.make("redrive", runIds=[run_id])
    with monkeypatch.context() as patch:
        break_after_acting(patch, run_id, lambda tx: 1 / 0)
        patch.setattr(local.store.dialect, "is_outage", lambda error: True)
        with pytest.raises(Unavailable):
            jobs.duty.tick()
    assert (jobs.progress(job), app.run(run_id)["status"]) == (("running", 0), "failed")
    jobs.work()
    assert jobs.view(job)["succeeded"] == 1


def test_the_runs_are_fixed_when_the_job_is_made(local, app, jobs):
    [early] = failed_runs(local, app, 1)
    job = jobs.make("purge", filter={"status": ["failed", "cancelled"], "stuck": False})
    [late] = failed_runs(local, app, 1)
    jobs.work()
    assert [result["runId"] for result in jobs.results(job)] == [early]
    assert [run["id"] for run in app.items("/runs")] == [late]
