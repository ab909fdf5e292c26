"""A count, its filter and the job made from its preview are about the same runs."""

import random
from urllib.parse import urlencode

import pytest

from foliot.store.search import failure_groups
from tests.api.bulk.jobs import failed_runs

FAILED = {"status": "failed"}
TANGLE = {
    "charge": None,
    "email": None,
    "pack": {"for_each": "params.boxes"},
    "note": {"continue_on_error": True},
}
MESSAGES = ["no stock of SKU-{}", "the card {} was declined", "timed out after {} ms"]


def listed(app, filters):
    return {run["id"] for run in app.items(f"/runs?{urlencode(filters)}")}


def histories(app):
    return {run_id: app.items(f"/runs/{run_id}/history") for run_id in listed(app, {})}


def stir(local, app, chance, turns):
    """Start runs, answer tasks in every way, and repair some of what has gone wrong."""
    for _ in range(turns):
        tasks, roll = local.pushes(), chance.random()
        if roll < 0.1 or not tasks:
            app.start({"boxes": [1, 2]}, workflow=chance.choice(["flow", "twin"]))
        elif roll < 0.13:
            action = chance.choice(["cancel", "redrive"])
            app.post(f"/runs/{chance.choice(tasks)['runId']}/{action}")
        elif roll < 0.4:
            local.complete(chance.choice(tasks))
        elif roll < 0.45:
            local.reply(chance.choice(tasks), 200, b"[]")
        else:
            message = chance.choice(MESSAGES).format(chance.randrange(5000))
            local.fail(chance.choice(tasks), message, retryable=chance.random() < 0.25)
        local.now += chance.choice([0, 0, 30])


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(n, marks=pytest.mark.long) for n in (3, 4))])
def test_counts_filters_and_jobs_agree(local, app, jobs, seed, monkeypatch):
    chance = random.Random(seed)
    if seed % 2 == 0:
        monkeypatch.setattr(failure_groups, "MAX_FAILED_RUNS", 4)
    for workflow in ("flow", "twin"):
        app.register(TANGLE, workflow)
    stir(local, app, chance, 130)

    health = app.get("/health").expect(200)
    groups = health["failures"]
    assert health["moreFailures"] == (seed % 2 == 0)
    assert any(len(group["messages"]) > 1 for group in groups)
    assert all(any(group[kind] for group in groups) for kind in ("failed", "retrying"))
    for group in groups:
        of_causes = set()
        for counted in (group, *group["messages"]):
            found = listed(app, counted["filter"])
            assert len(found) == counted["count"] and counted["runId"] in found
            assert len(listed(app, counted["filter"] | FAILED)) == counted["failed"]
            of_causes |= set() if counted is group else found
        assert of_causes == listed(app, group["filter"])

    for filters in (groups[0]["filter"], groups[0]["messages"][0]["filter"], FAILED):
        shown = listed(app, filters)
        preview = jobs.do("redrive", filter=filters, dryRun=True)
        stir(local, app, chance, 15)
        for run_id in chance.sample(sorted(shown), len(shown) // 2):
            app.post(f"/runs/{run_id}/redrive")
        expected = shown & listed(app, filters)
        before = histories(app)
        results = jobs.results(jobs.do("redrive", fromJob=preview))
        assert {run for run, events in histories(app).items() if events != before[run]} == expected
        assert {result["runId"]: result["error"] for result in results} == {
            run_id: None if run_id in expected else "no_longer_matches" for run_id in shown
        }


def test_a_purge_takes_neither_later_failures_nor_what_refused_the_preview(local, app, jobs):
    shown, busy = failed_runs(local, app, 2), app.start()
    preview = jobs.do("purge", filter={"workflow": "flow"}, args={"deliveries": True}, dryRun=True)
    local.fail("reserve")
    later = failed_runs(local, app, 3)
    job = jobs.view(jobs.do("purge", fromJob=preview))
    assert (job["total"], job["succeeded"], job["fromJob"]) == (2, 2, preview)
    assert (job["args"], job["filter"]) == ({"deliveries": True}, {"workflow": "flow"})
    assert listed(app, FAILED) == {busy, *later} and not listed(app, {}) & set(shown)
    assert [job["id"] for job in app.items("/bulk-jobs?dryRun=true")] == [preview]
    assert [each["id"] for each in app.items("/bulk-jobs?dryRun=false")] == [job["id"]]


def test_only_a_finished_preview_of_the_same_thing_will_do(local, app, jobs):
    [run_id] = failed_runs(local, app, 1)
    asked = {"runIds": [run_id], "args": {"step": "ship"}}
    preview = jobs.make("rewind", **asked, dryRun=True)
    from_it = {"action": "rewind", "fromJob": preview}
    assert app.post("/bulk-jobs", from_it).expect(409)["error"] == "not_allowed"
    jobs.work()
    for change, field in [
        ({"action": "purge"}, "action"),
        ({"args": {"step": "reserve"}}, "args"),
        ({"filter": FAILED}, "filter"),
        ({"fromJob": "\0"}, "fromJob"),
        ({"fromJob": jobs.do("cancel", runIds=["one"])}, "fromJob"),
    ]:
        assert list(app.post("/bulk-jobs", from_it | change).expect(400)["fields"]) == [field]
    assert local.new_app("other").post("/bulk-jobs", from_it).status == 400
    jobs.do("rewind", fromJob=preview, args=asked["args"])
    assert app.run(run_id)["status"] == "running"


def test_a_key_gives_one_job_and_refuses_another_request(local, app, jobs):
    failed_runs(local, app, 1)
    asked = {"action": "edit_state", "filter": FAILED, "idempotencyKey": "k\0"}
    asked["args"] = {"patch": {"a": 1, "b": 2}}
    first = app.post("/bulk-jobs", asked).expect(202)
    failed_runs(local, app, 1)
    assert (
        app.post("/bulk-jobs", asked | {"args": {"patch": {"b": 2, "a": 1}}}).expect(200) == first
    )
    for change in ({"dryRun": True}, {"args": {"patch": {}}}, {"filter": {"workflow": "flow"}}):
        refusal = app.post("/bulk-jobs", asked | change).expect(409)
        assert refusal["error"] == "idempotency_key_in_use" and first["id"] in refusal["message"]
    assert len(app.items("/bulk-jobs")) == 1
    local.new_app("other").post("/bulk-jobs", asked).expect(202)


def test_each_result_has_its_runs_plan_and_warnings(local, app, jobs):
    app.register({"pay": None, "gift": {"depends_on": "pay"}, "refund": {"undoes": "pay"}})
    paid, refunded = app.start(), app.start()
    first, second = local.pushes()
    local.complete(first, "gift")
    local.fail(second)
    local.complete("refund")
    rewound = jobs.do("rewind", runIds=[paid, refunded], args={"step": "pay"}, dryRun=True)
    for result, codes in zip(jobs.results(rewound), (["not_undone"], []), strict=True):
        alone = app.post(f"/runs/{result['runId']}/rewind", {"step": "pay"}).expect(200)
        assert result["warnings"] == alone["warnings"]
        assert [warning["code"] for warning in result["warnings"]] == codes
        assert [each | {"why": ""} for each in result["plan"]] == [
            each | {"why": ""} for each in alone["plan"]
        ]
