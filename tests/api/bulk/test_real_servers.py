"""Jobs under gunicorn. A run's `stateVersion` counts how often it was acted on."""

import time

from tests.support.forms import short_form_on

OPEN = """
id: open
trigger: { type: webhook, path: /open, auth: { mode: none } }
steps: { work: { dispatch: pull } }
"""
RUNS = 80
EDIT = {"action": "edit_state", "filter": {"workflow": "flow"}, "args": {"patch": {"seen": True}}}


def app_with_runs(server):
    app = server.new_app(handler_url=None)
    app.register({"work": {"dispatch": "pull"}})
    for _ in range(RUNS):
        app.start()
    return app


def follow(app, job_id, until=lambda job: job["status"] != "running"):
    while not until(job := app.get(f"/bulk-jobs/{job_id}").expect(200)):
        time.sleep(0.02)  # A job announces nothing, and a tight loop would starve the server.
    return job


def state_versions(app):
    return [run["stateVersion"] for run in app.items("/runs?limit=500")]


@short_form_on("sqlite")
def test_a_job_outlives_kill_9_and_acts_on_no_run_twice(local, serve, tmp_path):
    (tmp_path / "open.yaml").write_text(OPEN)
    server = serve("open.yaml")
    app = app_with_runs(server)
    job_id = app.post("/bulk-jobs", EDIT | {"perSecond": 40}).expect(202)["id"]
    follow(app, job_id, lambda job: job["done"] >= 10)
    server.deliver("/open", {}).expect(202)
    server.kill()

    onlooker = local.app("shop")
    cut_off = onlooker.get(f"/bulk-jobs/{job_id}").expect(200)
    assert 10 <= cut_off["done"] < RUNS
    assert sum(state_versions(onlooker)) == cut_off["done"]

    job = follow(serve().app("shop"), job_id)
    assert (job["status"], job["succeeded"]) == ("completed", RUNS)
    assert state_versions(onlooker) == [1] * RUNS
    results = onlooker.items(f"/bulk-jobs/{job_id}/results?limit=500")
    assert len({result["runId"] for result in results}) == len(results) == RUNS


@short_form_on("postgres")
def test_several_processes_share_jobs_and_act_on_no_run_twice(serve):
    servers = [serve(), serve()]
    app = app_with_runs(servers[0])
    job_ids = [s.app("shop").post("/bulk-jobs", EDIT).expect(202)["id"] for s in servers]
    assert [follow(app, job_id)["succeeded"] for job_id in job_ids] == [RUNS] * 2
    assert state_versions(app) == [2] * RUNS
    assert not any("Traceback" in server.process.log for server in servers)
