import pytest

from foliot.common.clock import parse_time


@pytest.fixture(autouse=True)
def midnight(local):
    local.now = parse_time("2027-03-27T00:00:30Z")


def ticks(app):
    return [run["idempotencyKey"].removeprefix("schedule:") for run in app.items("/runs")][::-1]


def test_ticks_follow_the_local_clock(local, app):
    schedule = {"cron": "0 6,9 * * *", "timezone": "Europe/Berlin", "params": {"n": 1}}
    app.register({"a": None}, schedule=schedule | {"overlap": "allow"})
    for _ in range(32):
        local.advance(3600)
    assert [tick[8:16] for tick in ticks(app)] == ["27T05:00", "27T08:00", "28T04:00", "28T07:00"]
    assert local.pushed("a")["params"] == {"n": 1}
    assert app.get("/workflows/flow").json["nextRunAt"] == "2027-03-29T04:00:00.000Z"


def test_after_downtime_only_the_latest_tick_fires_even_under_a_new_version(local, app):
    schedule = {"cron": "* * * * *", "overlap": "allow"}
    app.register({"a": None}, schedule=schedule)
    local.now += 8 * 3600_000
    app.register({"b": None}, schedule=schedule)
    assert [task["step"] for task in local.pushes()] == ["b"]
    assert ticks(app) == ["2027-03-27T08:00:00.000Z"]


def test_a_tick_is_skipped_while_the_last_run_goes_on(local, app):
    app.register({"a": None}, schedule={"cron": "* * * * *"})
    for _ in range(3):
        local.advance(60)
    local.complete("a")
    local.advance(60)
    assert [tick[11:16] for tick in ticks(app)] == ["00:01", "00:04"]


@pytest.mark.parametrize("how", ["deleted", "new version"])
def test_a_schedule_ends_with_its_workflow_or_version(local, app, how):
    app.register({"a": None}, schedule={"cron": "* * * * *"})
    app.delete("/workflows/flow").expect(204) if how == "deleted" else app.register({"a": None})
    local.advance(120)
    assert ticks(app) == []
