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


MINUTELY = {"workflow": "flow", "cron": "* * * * *"}


def times(app):
    return [run["scheduledAt"][8:16] for run in app.items("/runs")][::-1]


def schedule(app, name="workflow:flow"):
    return app.get(f"/schedules/{name}").expect(200)


def test_each_customer_has_a_schedule_of_its_own(local, app):
    app.register({"old": None})
    for name, zone in (("tokyo", "Asia/Tokyo"), ("lima", "America/Lima")):
        rule = {"workflow": "flow", "cron": "0 10 * * *", "timezone": zone, "params": {"c": name}}
        made = app.put(f"/schedules/{name}", rule).expect(201)
    assert made == rule | {
        "id": "lima",
        "overlap": "skip",
        "paused": False,
        "nextRunAt": "2027-03-27T15:00:00.000Z",
        "lastRunId": None,
        "skippedTicks": 0,
        "skipping": None,
    }
    app.register({"send": None})
    local.advance(3600)
    local.now += 14 * 3600_000
    assert app.put("/schedules/lima", rule).expect(200) == made  # Its tick is due, and stands.
    assert [(t["step"], t["params"]["c"], t["scheduledAt"]) for t in local.pushes()] == [
        ("send", "tokyo", "2027-03-27T01:00:00.000Z"),
        ("send", "lima", "2027-03-27T15:00:00.000Z"),
    ]
    assert schedule(app, "lima")["lastRunId"] == local.pushed("send")["runId"]
    assert app.run(app.start())["scheduledAt"] is None


def test_schedules_are_listed_replaced_and_deleted(local, app):
    app.register({"a": None}, schedule={"cron": "@yearly"})
    app.register({"a": None}, "other")
    names = [f"c{number:02}" for number in range(55)]
    for name in names:
        app.put(f"/schedules/{name}", MINUTELY | {"paused": True}).expect(201)
    assert [s["id"] for s in app.items("/schedules")] == [*names, "workflow:flow"]
    app.put("/schedules/c00", MINUTELY | {"workflow": "other"}).expect(200)
    app.put("/schedules/c01", MINUTELY).expect(200)
    assert [s["id"] for s in app.items("/schedules?workflow=other")] == ["c00"]
    app.delete("/schedules/c01").expect(204)
    assert app.delete("/schedules/c01").expect(404)["error"] == "schedule_not_found"
    assert [task["workflow"] for task in local.advance(60) or local.pushes()] == ["other"]
    assert local.new_app("another").items("/schedules") == []


def test_a_files_schedule_can_only_be_paused_which_outlasts_a_new_version(local, app):
    rule = {"cron": "* * * * *", "overlap": "allow"}
    app.register({"a": None}, schedule=rule)
    address = "/schedules/workflow:flow"
    assert (
        app.put(address, MINUTELY | {"cron": "@daily"}).status == app.delete(address).status == 409
    )
    assert app.put(address, MINUTELY | {"paused": True}).expect(200)["nextRunAt"] is None
    app.register({"b": None}, schedule=rule)
    local.advance(600)
    app.put(address, {"paused": False}).expect(200)
    local.advance(60)
    assert (times(app), schedule(app)["skippedTicks"]) == (["27T00:11"], 0)


@pytest.mark.parametrize(
    ("name", "change", "field", "words"),
    [
        ("a", {"cron": "61 * * * *"}, "cron", "'61' is not a valid minute"),
        ("a", {"timezone": "Berlin"}, "timezone", "Did you mean 'Europe/Berlin'?"),
        ("a", {"params": {"n": "1"}}, "params", "integer"),
        ("a", {"params": {"text": "x" * 65536}}, "params", "64 KiB"),
        ("a%20b", {}, "scheduleId", "1 to 200"),
    ],
    ids=["cron", "zone", "schema", "size", "id"],
)
def test_a_bad_schedule_is_refused_with_its_cause(app, name, change, field, words):
    app.register({"a": None}, params_schema={"properties": {"n": {"type": "integer"}}})
    assert words in app.put(f"/schedules/{name}", MINUTELY | change).expect(400)["fields"][field][0]
    assert app.put("/schedules/a", {"workflow": "flow"}).expect(400)["fields"].keys() == {"cron"}
    assert app.put("/schedules/a", MINUTELY | {"workflow": "absent"}).status == 404
    assert app.put("/schedules/a", {"paused": True}).status == 404


def test_skipped_ticks_are_counted_logged_and_in_the_apps_health(local, app, caplog):
    app.register({"a": {"wait": {"signal": "go"}}}, schedule={"cron": "* * * * *"})
    for _ in range(3):
        local.advance(60)
    [skipping] = app.get("/health").json["skippingSchedules"]
    assert (skipping["id"], skipping["ticks"], skipping["cause"]) == ("workflow:flow", 2, "overlap")
    assert "'workflow:flow' skipped its tick of 2027-03-27T00:03:00.000Z (overlap)" in caplog.text
    app.post(f"/runs/{skipping['lastRunId']}/signals/go").expect(202)
    local.advance(60)
    assert (schedule(app)["skippedTicks"], schedule(app)["skipping"]) == (2, None)
    assert app.get("/health").json["skippingSchedules"] == []


@pytest.mark.parametrize("padding", [0, 60_000], ids=["checked in place", "checked elsewhere"])
def test_a_schedule_outlasts_a_version_that_it_does_not_fit_and_a_deletion(local, app, padding):
    def after_a_tick():
        local.advance(60)
        return (schedule(app, "c")["skipping"] or {}).get("cause")

    app.register({"a": None})
    for name, numbers in (("c", [1, 1]), ("fits", [1])):
        own = MINUTELY | {"params": {"list": numbers, "more": "x" * padding}, "overlap": "allow"}
        app.put(f"/schedules/{name}", own).expect(201)
    app.register({"a": None}, params_schema={"properties": {"list": {"uniqueItems": True}}})
    assert after_a_tick() == "params_invalid"
    assert [task["params"]["list"] for task in local.pushes()] == [[1]]
    app.delete("/workflows/flow").expect(204)
    assert after_a_tick() == "workflow_not_found"
    app.register({"a": None})
    assert after_a_tick() is None


def test_a_clock_that_was_years_ahead_silences_nothing(local, app, caplog):
    app.register({"a": None}, schedule={"cron": "@hourly", "overlap": "allow"})
    right = local.now
    local.now = parse_time("2035-01-05T10:20:00Z")
    local.advance()
    assert (
        "missed its ticks from 2027-03-27T01:00:00.000Z until before 2035-01-05T10" in caplog.text
    )
    local.now = right
    local.advance()
    assert "the clock has gone back from 2035-01-05T10:20" in caplog.text
    local.advance(3600)
    assert sorted(times(app)) == ["05T10:00", "27T01:00"]


def test_a_clock_that_is_set_back_repeats_no_tick(local, app):
    app.register({"a": None}, schedule={"cron": "@hourly", "overlap": "allow"})
    for hours in (1, 1, -2, 1, 1, 1):
        local.advance(hours * 3600)
    assert times(app) == ["27T01:00", "27T02:00", "27T03:00"]
    assert schedule(app)["skippedTicks"] == 2
