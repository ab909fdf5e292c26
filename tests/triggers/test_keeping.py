"""Follow-ups that come before their run."""

from foliot.triggers.follow_ups import keeping, matching
from tests.dispatch.test_retention import sweep
from tests.triggers.dunning import ENDED, KEPT, PAID, mount_dunning, signals_of
from tests.triggers.sending import everything_stored, newest

TWICE = {
    "one": {"wait": {"signal": "paid"}},
    "two": {"depends_on": "one", "wait": {"signal": "paid"}},
}


def test_it_applies_to_runs_that_start_within_its_time(local, app):
    send = mount_dunning(app, PAID | KEPT)
    assert send("paid", id="e1", invoice=1, data="early").json == {"status": "ignored"}
    entry = newest(app)
    assert "kept for runs that start before" in entry["reason"]
    local.advance(599)
    other, mine = (send("failed", invoice=number).expect(202)["run_id"] for number in (2, 1))
    assert app.run(mine)["steps"]["grace"]["output"]["payload"] == "early"
    assert [event["deliveryId"] for event in signals_of(app, mine)] == [entry["id"]]
    entry = app.get(f"/deliveries/{entry['id']}").json
    assert (entry["outcome"], entry["runId"], entry["followUp"]["runs"]) == ("applied", mine, 1)
    local.advance(1)
    assert [app.run(each)["status"] for each in (other, app.start({"invoice": 1}))] == [
        "running"
    ] * 2


def test_it_applies_to_the_runs_that_exist_as_well(app):
    send = mount_dunning(app, ENDED | KEPT)
    first = app.start({"plan": "a"})
    assert send("ended", plan="a").json == {"status": "applied", "runs": 1}
    second = app.post("/runs", {"workflow": "flow", "params": {"plan": "a"}}).expect(201)
    assert app.run(first)["status"] == second["status"] == "cancelled"
    assert newest(app)["followUp"]["runs"] == 2


def test_runs_that_start_while_many_matches_are_read_get_it_once(app, monkeypatch):
    monkeypatch.setattr(matching, "_MOST_IN_THE_WRITER", 2)
    send, read = mount_dunning(app, PAID | KEPT, steps=TWICE), matching.ManyMatches.read
    runs = [app.start({"invoice": 1}) for _ in range(3)]

    def read_between_starts(many, store):
        runs.append(app.start({"invoice": 1}))
        read(many, store)
        runs.append(app.start({"invoice": 1}))
        app.start({"invoice": 2})

    monkeypatch.setattr(matching.ManyMatches, "read", read_between_starts)
    assert send("paid", invoice=1).json == {"status": "applied", "runs": 5}
    assert [len(signals_of(app, each)) for each in runs] == [1] * 5


def test_a_run_that_takes_the_row_of_a_purged_one_is_not_missed(local, app, monkeypatch):
    monkeypatch.setattr(matching, "_MOST_IN_THE_WRITER", 2)
    send, read = mount_dunning(app, PAID | KEPT, steps=TWICE), matching.ManyMatches.read
    runs = [app.start({"invoice": 1}) for _ in range(3)]
    newest_run = app.start({"invoice": 2})
    app.post(f"/runs/{newest_run}/cancel", {}).expect(200)

    def read_and_replace_the_newest(many, store):
        read(many, store)
        if len(runs) == 3:
            app.delete(f"/runs/{newest_run}").expect(204)
            local.advance()
            runs.append(app.start({"invoice": 1}))

    monkeypatch.setattr(matching.ManyMatches, "read", read_and_replace_the_newest)
    assert send("paid", invoice=1).json == {"status": "applied", "runs": 4}


def test_a_run_that_was_cancelled_beforehand_sends_no_task(local, app):
    send = mount_dunning(app, ENDED | KEPT, steps={"mail": None}, dedup=False)
    send("ended", plan="a")
    send("failed", plan="a").expect(202)
    app.register(
        {"sub": {"workflow": {"id": "flow", "params_map": {"plan": "params.plan"}}}}, "top"
    )
    parent = app.start({"plan": "a"}, "top")
    assert local.pushes() == []
    assert app.run(parent)["error"]["message"].endswith("was cancelled")


def test_a_run_with_an_early_signal_still_gets_its_first_task(local, app):
    steps = {"mail": None, "grace": {"depends_on": "mail", "wait": {"signal": "paid"}}}
    send = mount_dunning(app, PAID | KEPT, steps=steps)
    send("paid", invoice=1)
    run_id = send("failed", invoice=1).json["run_id"]
    local.complete("mail")
    assert app.run(run_id)["status"] == "completed"


def test_copies_and_replays_apply_once_before_and_after_the_start(app):
    send = mount_dunning(app, PAID | KEPT, steps=TWICE)
    send("paid", id="e1", invoice=1)
    replay = f"/deliveries/{newest(app)['id']}/replay"
    for _ in range(2):
        assert send("paid", id="e1", invoice=1).json == {"status": "deduplicated"}
        assert app.post(replay).json["outcome"] == "deduplicated"
        run_id = app.start({"invoice": 1})
        assert len(signals_of(app, run_id)) == 1


def test_several_apply_in_the_order_that_they_came(app):
    send = mount_dunning(app, PAID | KEPT, steps=TWICE)
    for number in range(2):
        send("paid", invoice=1, data=number)
    steps = app.run(app.start({"invoice": 1}))["steps"]
    assert [step["output"]["payload"] for step in steps.values()] == [0, 1]


def test_only_so_many_wait_for_one_run(app, monkeypatch):
    monkeypatch.setattr(keeping, "MAX_KEPT", 1)
    send = mount_dunning(app, PAID | KEPT, steps=TWICE)
    send("paid", invoice=1)
    send("paid", invoice=1)
    assert "not kept" in newest(app)["reason"]
    assert len(signals_of(app, app.start({"invoice": 1}))) == 1


def test_its_payload_goes_when_it_is_erased_or_has_ended(local, app):
    send = mount_dunning(app, PAID | KEPT)
    send("paid", invoice=1, data="Ada Byron")
    app.delete(f"/deliveries/{newest(app)['id']}").expect(204)
    assert "Ada Byron" not in everything_stored(local)
    send("paid", invoice=1, data="Ada Byron")
    local.advance(600)
    sweep(local)
    assert everything_stored(local).count("Ada Byron") == 1  # In the log.
