"""Erasing deliveries, one at a time or with a purged run."""

import pytest

from foliot.store.db import transaction
from foliot.store.triggers import erasures
from tests.api.bulk.jobs import Jobs
from tests.dispatch.test_retention import duty, sweep
from tests.triggers.sending import everything_stored, mount, newest

PRIVATE = "a private address"
EVENT = {"id": "evt-1", "address": PRIVATE}
DEDUP = {"id_from": "body.id", "ttl_minutes": 5}


def ended_run(app, send, event=EVENT):
    run_id = send(event).expect(202)["run_id"]
    app.post(f"/runs/{run_id}/cancel").expect(200)
    return run_id


def logged(app):
    return [entry["runId"] for entry in app.items("/deliveries")]


def replay(app, entry):
    return app.post(f"/deliveries/{entry['id']}/replay").expect(200)


def purge(app, run_id, query="", body=None):
    return app.request("DELETE", f"/runs/{run_id}{query}", body)


@pytest.mark.parametrize("asking", [{"query": "?deliveries=true"}, {"body": {"deliveries": True}}])
def test_a_purge_takes_the_delivery_with_its_duplicates_and_replays(local, app, asking):
    send = mount(app, dedup=DEDUP)
    other, run_id = ended_run(app, send, {"id": "other"}), ended_run(app, send)
    replay(app, newest(app))
    assert send(EVENT).expect(200) == {"status": "deduplicated"}
    local.advance(300)
    send(EVENT).expect(200)
    assert logged(app).count(run_id) == 4
    purge(app, run_id, **asking).expect(204)
    sweep(local)
    assert logged(app) == [other]
    assert PRIVATE not in everything_stored(local)
    assert run_id not in everything_stored(local)
    assert send(EVENT).expect(200) == {"status": "deduplicated"}


@pytest.mark.parametrize("query", ["", "?deliveries=false"])
def test_a_plain_purge_leaves_it(local, app, query):
    run_id = ended_run(app, mount(app))
    purge(app, run_id, query).expect(204)
    sweep(local)
    assert logged(app) == [run_id]


def test_replays_are_followed_both_ways_and_their_runs_stay(local, app):
    mount(app, dedup={"id_from": "body.absent", "on_missing_id": "reject"})(EVENT).expect(400)
    original = newest(app)
    replay(app, replay(app, original))
    mount(app)
    run_id, sibling = (replay(app, original)["runId"] for _ in range(2))
    app.post(f"/runs/{run_id}/cancel").expect(200)
    purge(app, run_id, "?deliveries=true").expect(204)
    sweep(local)
    assert logged(app) == []
    assert app.run(sibling)["status"] == "running"


def test_a_refused_purge_erases_nothing(local, app):
    run_id = mount(app)(EVENT).expect(202)["run_id"]
    purge(app, run_id, "?deliveries=true").expect(409)
    app.post(f"/runs/{run_id}/cancel").expect(200)
    purge(app, run_id, "?deliveries=yes").expect(400)
    purge(app, run_id, "?deliveries=false", {"deliveries": True}).expect(400)
    purge(app, run_id, body={"deliveries": "true"}).expect(400)
    purge(app, run_id, body={"deliveries": True, "dryRun": True}).expect(400)
    sweep(local)
    assert (logged(app), app.run(run_id)["status"]) == ([run_id], "cancelled")


def test_many_copies_go_in_turns_and_hold_up_no_other_run(local, app, monkeypatch):
    send = mount(app, dedup=DEDUP)
    many, few = ended_run(app, send), ended_run(app, send, {"id": "few"})
    for _ in range(12):
        send(EVENT).expect(200)
    send({"id": "few"}).expect(200)
    monkeypatch.setattr(transaction, "TURN_MS", 0)
    for run_id in (many, few):
        purge(app, run_id, "?deliveries=true").expect(204)
    assert len(logged(app)) == 13
    retention = duty(local)
    for _ in range(8):
        assert retention.tick() == 0
    assert set(logged(app)) == {many}
    sweep(local)
    assert logged(app) == []
    assert local.store.read(lambda tx: erasures.next_run(tx, "")) is None


def test_a_bulk_purge_takes_them_unless_it_is_a_dry_run(local, app):
    send, jobs = mount(app), Jobs(local, app)
    run_ids = [ended_run(app, send) for _ in range(3)]
    for dry_run, left in ((True, 3), (False, 0)):
        jobs.do("purge", runIds=run_ids, args={"deliveries": True}, dryRun=dry_run)
        sweep(local)
        assert len(logged(app)) == left


def test_one_delivery_is_erased_alone(local, app):
    run_id = mount(app, dedup=DEDUP)(EVENT).expect(202)["run_id"]
    original = newest(app)
    copy, address = replay(app, original), f"/deliveries/{original['id']}"
    app.request("DELETE", address, {"dryRun": True}).expect(400)
    app.delete(address).expect(204)
    for answer in (app.get(address), app.delete(address), app.post(f"{address}/replay")):
        assert answer.expect(404)["error"] == "delivery_not_found"
    app.delete("/deliveries/%00").expect(404)
    assert [entry["id"] for entry in app.items("/deliveries")] == [copy["id"]]
    assert app.run(run_id)["status"] == "running"
