"""Later events, which signal or cancel the runs that have their labels."""

import pytest

from foliot.triggers import judging
from foliot.triggers.follow_ups import matching
from tests.api.bulk.jobs import Jobs
from tests.triggers.dunning import ENDED, PAID, STEPS, mount_dunning, signals_of
from tests.triggers.sending import mount, newest

IGNORED, DUPLICATE = {"status": "ignored"}, {"status": "deduplicated"}


def applied(runs, **more):
    return {"status": "applied", "runs": runs, **more}


def statuses(app, run_ids):
    return [app.run(run_id)["status"] for run_id in run_ids]


def test_a_signal_reaches_the_run_with_the_label_and_both_sides_record_it(app):
    send = mount_dunning(app)
    mine, other = (send("failed", invoice=number).json["run_id"] for number in (7, 8))
    assert send("paid", id="e1", invoice="7", data={"total": 5}).expect(200) == applied(1)
    assert statuses(app, [mine, other]) == ["completed", "running"]
    assert app.run(mine)["steps"]["grace"]["output"] == {"signal": "paid", "payload": {"total": 5}}
    entry = newest(app)
    assert (entry["outcome"], entry["runId"], entry["eventId"]) == ("applied", mine, "e1")
    assert entry["followUp"] == {"runs": 1, "skipped": 0, "bulkJobId": None}
    [event] = signals_of(app, mine)
    assert (event["actor"], event["deliveryId"]) == ("trigger:webhook", entry["id"])


def test_a_cancel_reaches_every_running_run_of_its_own_workflow_and_app(local, app):
    send = mount_dunning(app)
    runs = [send("failed", invoice=n, plan=plan).json["run_id"] for n, plan in enumerate("aaab")]
    send("paid", invoice=0).expect(200)
    runs.append(mount_dunning(app, workflow="twin")("failed", plan="a").json["run_id"])
    neighbour = local.new_app("neighbour")
    theirs = mount_dunning(neighbour)("failed", plan="a").json["run_id"]
    assert send("ended", plan="a").expect(200) == applied(2)
    assert statuses(app, runs) == ["completed", "cancelled", "cancelled", "running", "running"]
    assert statuses(neighbour, [theirs]) == ["running"]


def test_a_failed_run_keeps_a_signal_for_its_redrive_and_is_not_cancelled(local, app):
    send = mount_dunning(
        app, steps={"mail": None, "grace": STEPS["grace"] | {"depends_on": "mail"}}
    )
    run_id = send("failed", invoice=1, plan="a").json["run_id"]
    local.fail("mail")
    assert send("ended", plan="a").json == IGNORED
    assert send("paid", invoice=1).json == applied(1)
    app.post(f"/runs/{run_id}/redrive").expect(200)
    local.complete("mail")
    assert statuses(app, [run_id]) == ["completed"]


@pytest.mark.parametrize("value", [None, "", [], {}, "\ud800", float("1e308")], ids=ascii)
def test_a_missing_or_odd_value_matches_nothing_and_starts_nothing(app, value):
    send = mount_dunning(app, filter={"path": "body.type", "value": ["failed", "paid"]})
    run_id = send("failed").json["run_id"]
    assert send("paid", invoice=value).json == send("paid").json == IGNORED
    assert [(run["id"], run["status"]) for run in app.items("/runs")] == [(run_id, "running")]


def test_every_label_must_match_and_only_the_first_follow_up_acts(app):
    both = PAID | {"match": {"invoice": "body.invoice", "plan": "body.plan"}}
    send = mount_dunning(app, both, ENDED | {"filter": PAID["filter"]})
    runs = [send("failed", invoice=n, plan=plan).json["run_id"] for n, plan in ("1a", "1b", "2a")]
    assert send("paid", invoice=1, plan="a").json == applied(1)
    assert statuses(app, runs) == ["completed", "running", "running"]


def test_a_run_that_cannot_take_the_signal_is_skipped(app):
    mount(app, labels={"invoice": "params.invoice"})
    app.start({"invoice": 1})
    send = mount_dunning(app)
    app.start({"invoice": 1})
    assert send("paid", invoice=1).json == applied(1, skipped=1)
    assert "1 skipped: name: no step of this run waits for 'paid'" in newest(app)["reason"]


def test_an_applied_event_is_a_duplicate_for_as_long_as_it_is_in_the_log(local, app):
    send = mount_dunning(app)
    send("failed", plan="a")
    assert send("ended", id="e1", plan="a").json == applied(1)
    entry, later = newest(app), send("failed", plan="a").json["run_id"]
    local.advance(2 * 86400)
    assert send("ended", id="e1", plan="a").json == DUPLICATE
    assert app.post(f"/deliveries/{entry['id']}/replay").json["outcome"] == "deduplicated"
    assert statuses(app, [later]) == ["running"]


def test_erasing_an_applied_delivery_leaves_its_window_open(app):
    send = mount_dunning(app)
    send("failed", plan="a")
    send("ended", id="e1", plan="a")
    app.delete(f"/deliveries/{newest(app)['id']}").expect(204)
    assert send("ended", id="e1", plan="a").json == DUPLICATE


def test_a_stale_event_stops_no_later_run_whether_resent_or_replayed(app):
    send = mount_dunning(app)
    assert send("paid", id="e1", invoice=1).json == IGNORED
    entry, run_id = newest(app), send("failed", invoice=1).json["run_id"]
    assert send("paid", id="e1", invoice=1).json == IGNORED
    for _ in range(2):  # The second is a replay of a replay.
        entry = app.post(f"/deliveries/{entry['id']}/replay").expect(200)
        assert "began before the event first came" in entry["reason"]
    assert statuses(app, [run_id]) == ["running"]


def test_a_replay_after_a_fix_reaches_the_runs_of_that_time(app):
    send = mount_dunning(app, ENDED | {"match": {"plan": "body.plna"}})
    before = send("failed", plan="a").json["run_id"]
    send("ended", id="e1", plan="a")
    entry, after = newest(app), send("failed", plan="a").json["run_id"]
    assert entry["reason"] == "body.plna has no value to match 'plan' with"
    mount_dunning(app)
    assert app.post(f"/deliveries/{entry['id']}/replay").json["outcome"] == "applied"
    assert statuses(app, [before, after]) == ["cancelled", "running"]


def test_dedup_by_the_invoice_does_not_take_its_payment_for_a_copy(app):
    send = mount_dunning(app, dedup={"id_from": "body.invoice"})
    send("failed", invoice="in_1").expect(202)
    assert [send("paid", invoice="in_1").json for _ in range(2)] == [applied(1), DUPLICATE]


def test_what_cannot_be_applied_is_refused_with_the_cause(app, monkeypatch):
    send = mount_dunning(app, dedup={"id_from": "body.id", "on_missing_id": "reject"})
    runs = [send("failed", id=number, invoice=1).json["run_id"] for number in range(3)]
    assert send("paid", invoice=1).expect(400)["error"] == "dedup_id_unresolvable"
    assert send("paid", id="e", invoice=1, data="\ud800").expect(400)["error"] == "payload_invalid"
    monkeypatch.setattr(matching, "MAX_MATCHES", 2)
    assert send("paid", id="e", invoice=1).expect(400)["error"] == "too_many_runs"
    monkeypatch.setattr(matching, "_MOST_IN_THE_WRITER", 1)
    assert send("paid", id="e", invoice=1).expect(400)["error"] == "too_many_runs"
    assert set(statuses(app, runs)) == {"running"}


@pytest.mark.parametrize(("kind", "end"), [("paid", "completed"), ("ended", "cancelled")])
def test_past_the_limit_the_rest_go_to_a_bulk_job(local, app, monkeypatch, kind, end):
    monkeypatch.setattr(judging, "_RUNS_AT_ONCE", 2)
    send, jobs = mount_dunning(app), Jobs(local, app)
    runs = [app.start({"invoice": 1, "plan": "a"}) for _ in range(5)]
    assert send(kind, id="e1", invoice=1, plan="a", data=[1]).json == applied(5)
    entry, later = newest(app), app.start({"invoice": 1, "plan": "a"})
    assert statuses(app, runs) == [end] * 2 + ["running"] * 3
    jobs.work()
    assert statuses(app, [*runs, later]) == [end] * 5 + ["running"]
    job = jobs.view(entry["followUp"]["bulkJobId"])
    assert (job["status"], job["succeeded"], job["actor"]) == ("completed", 3, "trigger:webhook")
    assert job["args"] == ({"name": "paid", "payload": [1]} if kind == "paid" else {})
    assert entry["id"] in [event.get("deliveryId") for event in app.history(runs[-1])]
