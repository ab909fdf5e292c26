"""Lists whose items can be large end their pages early, and lose nothing."""

from tests.api.bulk.jobs import Jobs
from tests.triggers.sending import mount


def test_a_full_page_ends_early_and_the_next_goes_on(local, app, monkeypatch):
    run_ids = [mount(app, name)({}).expect(202)["run_id"] for name in "abc"]
    jobs = Jobs(local, app)
    job_ids = [jobs.do("cancel", runIds=run_ids, dryRun=True) for _ in range(3)]
    lists = ["/workflows", "/deliveries", "/bulk-jobs", f"/bulk-jobs/{job_ids[0]}/results"]
    whole = {path: app.get(path).expect(200)["items"] for path in lists}
    monkeypatch.setattr("foliot.api.base.paging.FULL_PAGE_BYTES", 1)
    monkeypatch.setattr("foliot.store.runs.bulk_jobs._RESULTS_AT_A_TIME", 2)
    monkeypatch.setattr("foliot.store.triggers.delivery_search._ROWS_AT_A_TIME", 2)
    for path, items in whole.items():
        assert len(items) == 3
        assert app.get(path).expect(200)["items"] == items[:1]
        assert app.items(path) == items


def test_health_says_when_it_leaves_pauses_out(app, monkeypatch):
    monkeypatch.setattr("foliot.api.monitoring.app_health._MOST_PAUSES", 1)
    app.register({"a": None, "b": None})
    for step, has_more in (("a", False), ("b", True)):
        app.post(f"/workflows/flow/steps/{step}/pause").expect(200)
        health = app.get("/health").expect(200)
        assert (len(health["pauses"]), health["morePauses"]) == (1, has_more)
