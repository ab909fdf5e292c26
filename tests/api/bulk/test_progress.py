"""How a job moves, and what stops it."""

from contextlib import closing

import pytest

from foliot.dispatch.duties import bulk_jobs
from foliot.store.models.bulk_jobs import BulkRequest
from tests.access.clerk import Clerk
from tests.access.teams import Team
from tests.api.bulk.jobs import Jobs, failed_runs
from tests.support.local import Local


def unknown_ids(count):
    return [f"run-{number}" for number in range(count)]


def test_a_pace_spaces_runs_evenly_and_no_burst_follows_a_stop(local, jobs):
    job = jobs.make("cancel", runIds=unknown_ids(9), perSecond=2)
    for wait_ms, done in [(0, 1), (499, 1), (1, 2), (500, 3), (60_000, 4), (399, 4), (1, 5)]:
        local.now += wait_ms
        jobs.work()
        assert jobs.progress(job) == ("running", done)
    assert jobs.duty.tick() == 0.5


def test_a_pace_finer_than_the_clock_is_kept(local, jobs):
    job = jobs.make("cancel", runIds=unknown_ids(1000), perSecond=1600)
    jobs.work()
    for _ in range(4):
        local.now += 25
        jobs.work()
    assert jobs.progress(job) == ("running", 1 + 160)


def test_a_long_job_goes_in_small_turns_and_reaches_each_run_in_order(jobs):
    run_ids = unknown_ids(1001)
    job = jobs.make("cancel", runIds=run_ids)
    jobs.duty.tick()
    assert 1 <= jobs.view(job)["done"] <= 50
    jobs.work()
    assert [result["runId"] for result in jobs.results(job, "limit=500")] == run_ids


def test_apps_take_turns_and_so_do_the_jobs_of_one_app(local, jobs, monkeypatch):
    monkeypatch.setattr(bulk_jobs, "MOST_CONTAINED", 1)
    others = Jobs(local, local.new_app("other"))
    many = [jobs.make("cancel", runIds=unknown_ids(9)) for _ in range(3)]
    lone = others.make("cancel", runIds=unknown_ids(9))
    for _ in range(12):
        jobs.duty.tick()
    assert [jobs.view(job)["done"] for job in many] == [2, 2, 2]
    assert others.view(lone)["done"] == 6


def test_a_job_that_cannot_be_read_holds_up_no_other(local, jobs, caplog):
    broken = jobs.make("cancel", runIds=["one"])
    local.store.write(lambda tx: tx.change(BulkRequest.update(caller="{}")))
    jobs.do("cancel", runIds=["one"])
    assert jobs.progress(broken) == ("running", 0)
    assert "could not take its turn" in caplog.text


def test_cancel_stops_a_job_before_its_next_run(local, app, jobs):
    run_ids = failed_runs(local, app, 2)
    job = jobs.make("redrive", runIds=run_ids, perSecond=1, reason="fixed")
    jobs.work()
    view = app.post(f"/bulk-jobs/{job}/cancel", {"reason": "not yet"}).expect(200)
    assert (view["status"], view["done"], view["reason"]) == ("cancelled", 1, "fixed")
    assert view["cancelled"] == {"actor": "ops", "reason": "not yet"}
    local.now += 5000
    jobs.work()
    assert jobs.view(job) == view
    assert [app.run(run_id)["status"] for run_id in run_ids] == ["running", "failed"]
    assert "it is cancelled" in app.post(f"/bulk-jobs/{job}/cancel").expect(409)["message"]


def test_a_job_stops_when_its_key_is_rotated(local, app, jobs):
    run_ids = failed_runs(local, app, 2)
    job = Jobs(local, app.using(app.key)).make("redrive", runIds=run_ids, perSecond=1)
    jobs.work()
    app.post("/api-key/rotate", {"reason": "leaked"}).expect(200)
    local.now += 1000
    jobs.work()
    view = jobs.view(job)
    assert (view["status"], view["done"], view["actor"]) == ("failed", 1, "app:shop")
    assert "rotated" in view["reason"]
    assert [app.run(run_id)["status"] for run_id in run_ids] == ["running", "failed"]


def test_a_job_stops_when_its_person_is_demoted_or_removed(database):
    with Clerk() as clerk, closing(Local(database | clerk.environ)) as local:
        team = Team(local, clerk)
        jobs = Jobs(local, team.new_app())
        people = {why: team.add("operator") for why in ("demoted", "no longer a member")}
        made = {
            why: Jobs(local, person.app(jobs.app.id)).make("cancel", runIds=["a", "b"], perSecond=1)
            for why, person in people.items()
        }
        jobs.work()
        team.set_role(people["demoted"], "viewer").expect(200)
        team.remove(people["no longer a member"]).expect(204)
        local.now += 1000
        jobs.work()
        for why, job_id in made.items():
            job = jobs.view(job_id)
            assert (job["status"], job["done"], job["actor"]) == ("failed", 1, people[why].actor)
            assert why in job["reason"]


def test_the_caller_is_checked_before_every_run(jobs, monkeypatch):
    verdicts = iter([None, None, "demoted"])
    monkeypatch.setattr(bulk_jobs, "lapsed", lambda *_: next(verdicts))
    job = jobs.make("cancel", runIds=unknown_ids(5))
    jobs.work()
    assert (jobs.progress(job), jobs.view(job)["reason"]) == (("failed", 2), "demoted")


@pytest.mark.parametrize(
    ("settings", "outcome"),
    [({}, ("completed", 2)), ({"FOLIOT_OPERATOR_TOKENS": "ops:" + "n" * 16}, ("failed", 1))],
)
def test_after_a_restart_a_job_goes_on_if_its_token_stands(
    database, local, jobs, settings, outcome
):
    job = jobs.make("cancel", runIds=unknown_ids(2), perSecond=1)
    jobs.work()
    with closing(Local(database | settings)) as restarted:
        restarted.now = local.now + 1000
        Jobs(restarted, None).work()
    assert jobs.progress(job) == outcome
