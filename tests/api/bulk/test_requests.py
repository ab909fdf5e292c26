"""Making, reading and listing jobs."""

import json
import uuid

from foliot.api.runs import bulk_choice
from tests.api.bulk.jobs import failed_runs
from tests.support.databases import READONLY_TOKEN

SOME = {"runIds": ["one"]}
REFUSED = [
    ({}, "filter"),
    ({"filter": {"status": "failed"}, **SOME}, "filter"),
    ({"filter": {}}, "filter"),
    ({"filter": None}, "filter"),
    ({"filter": "status=failed"}, "filter"),
    ({"filters": {"status": "failed"}}, "filters"),
    ({"filter": {"staus": "failed"}}, "filter.staus"),
    ({"filter": {"status": "failed", "error_class": "timeout"}}, "filter.error_class"),
    ({"filter": {"limit": 5}}, "filter.limit"),
    ({"filter": {"status": ""}}, "filter.status"),
    ({"filter": {"status": []}}, "filter.status"),
    ({"filter": {"status": "faild"}}, "filter.status"),
    ({"filter": {"status": [["failed"]]}}, "filter.status"),
    ({"filter": {"workflow": ""}}, "filter.workflow"),
    ({"filter": {"workflow": None}}, "filter.workflow"),
    ({"filter": {"errorContains": ""}}, "filter.errorContains"),
    ({"filter": {"stuck": "no"}}, "filter.stuck"),
    ({"filter": {"createdAfter": 5}}, "filter.createdAfter"),
    ({"filter": {"failure": "ship"}}, "filter.failure"),
    ({"runIds": []}, "runIds"),
    ({"runIds": "one"}, "runIds"),
    ({"runIds": ["one", 2]}, "runIds.1"),
    ({"action": "pause", **SOME}, "action"),
    ({"action": "rewind", **SOME}, "args.step"),
    ({"action": "signal", **SOME}, "args.name"),
    ({"action": "edit_state", "args": {"patch": []}, **SOME}, "args.patch"),
    ({"action": "redrive", "args": {"version": 0}, **SOME}, "args.version"),
    ({"args": {"dryRun": True}, **SOME}, "args.dryRun"),
    ({"action": "signal", "args": {"name": "a", "payload": "x" * 2**20}, **SOME}, "args"),
    ({"perSecond": 0, **SOME}, "perSecond"),
    ({"perSecond": "5", **SOME}, "perSecond"),
    ({"dryRun": "false", **SOME}, "dryRun"),
]


def test_a_request_that_is_not_clear_makes_no_job(app):
    for body, field in REFUSED:
        refusal = app.post("/bulk-jobs", {"action": "purge", **body}).expect(400)
        assert list(refusal["fields"]) == [field], refusal
    assert app.items("/bulk-jobs") == []


def test_a_job_that_matches_nothing_has_ended_at_once(local, app, jobs):
    failed_runs(local, app, 1)
    for nothing in ({"workflow": "flw"}, {"key": ""}, {"status": "running,cancelled"}):
        job = jobs.view(jobs.make("purge", filter=nothing))
        assert (job["status"], job["total"]) == ("completed", 0)


def test_a_list_may_hold_a_hundred_thousand_ids_and_no_more(app, jobs):
    run_ids = [str(uuid.UUID(int=number)) for number in range(100_001)]
    refusal = app.post("/bulk-jobs", {"action": "cancel", "runIds": run_ids}).expect(400)
    assert "100,000" in refusal["message"]
    indented = json.dumps({"action": "cancel", "runIds": run_ids[1:]}, indent=4).encode()
    assert app.post("/bulk-jobs", indented).expect(202)["total"] == 100_000


def test_a_filter_that_matches_too_many_is_refused(local, app, jobs, monkeypatch):
    monkeypatch.setattr(bulk_choice, "MAX_RUNS", 2)
    monkeypatch.setattr("foliot.store.search.run_search._PART", 1)
    run_ids = failed_runs(local, app, 2)
    preview = jobs.do("purge", filter={"status": "failed"}, dryRun=True)
    assert [result["runId"] for result in jobs.results(preview)] == run_ids
    failed_runs(local, app, 1)
    refusal = app.post("/bulk-jobs", {"action": "purge", "filter": {"status": "failed"}})
    assert refusal.expect(400)["error"] == "too_many_runs"
    assert "more than 2 runs" in refusal.json["message"]


def test_jobs_are_listed_newest_first_and_only_in_their_own_app(local, app, jobs):
    ended, second, third = jobs.do("cancel", **SOME), *(jobs.make("cancel", **SOME) for _ in "ab")
    assert [job["id"] for job in app.items("/bulk-jobs?limit=2")] == [third, second, ended]
    assert [job["id"] for job in app.items("/bulk-jobs?status=completed")] == [ended]

    other = local.new_app("other")
    assert other.items("/bulk-jobs") == []
    for job_id in (second, "%00"):
        assert other.get(f"/bulk-jobs/{job_id}").status == 404
        assert other.get(f"/bulk-jobs/{job_id}/results").status == 404
        assert other.post(f"/bulk-jobs/{job_id}/cancel").status == 404


def test_a_viewer_reads_jobs_and_changes_none(app, jobs):
    job, viewer = jobs.make("cancel", **SOME), app.using(READONLY_TOKEN)
    for path in ("/bulk-jobs", f"/bulk-jobs/{job}", f"/bulk-jobs/{job}/results"):
        assert viewer.get(path).status == 200
    assert viewer.post("/bulk-jobs", {"action": "cancel", **SOME}).status == 403
    assert viewer.post(f"/bulk-jobs/{job}/cancel").status == 403
