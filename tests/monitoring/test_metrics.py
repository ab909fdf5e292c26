from foliot.common.tally import Counter, Histogram, Tally
from foliot.errors import Unavailable
from foliot.monitoring import metrics
from foliot.store.flow import processes
from foliot.store.monitoring import workload
from tests.monitoring.scraping import counts, scrape
from tests.triggers.sending import TOKEN, mount, set_secret


def test_gauges_show_what_waits_and_name_no_tenant(local):
    app = local.new_app("tenantapp")
    app.register({"tenantstep": {"retry": {"base_delay_ms": 99_000}}}, "tenantpush")
    app.register({"tenantstep": {"dispatch": "pull"}}, "tenantpull")
    app.register({"tenantstep": None}, "tenantheld")
    app.register({"tenantstep": {"sleep": {"seconds": 25}}}, "tenantnap")
    app.post("/workflows/tenantheld/steps/tenantstep/pause").expect(200)
    local.store.write(lambda tx: processes.beat(tx, "silent by then"))
    app.start(workflow="tenantpush")
    local.fail("tenantstep", retryable=True)
    for workflow in ("tenantpush", "tenantpull", "tenantpull", "tenantheld", "tenantnap"):
        app.start(workflow=workflow)
    local.now += 10_000
    local.engine.outlet.close()
    for _ in range(3):
        app.start(workflow="tenantpush")
    local.now += 20_000
    local.store.write(lambda tx: processes.beat(tx, "alive"))

    found = scrape(local)
    waiting = {"queued": 3, "worker": 2, "retry": 1, "paused": 1, "pushing": 1}
    assert counts(found, "tasks") == waiting
    assert counts(found, "oldest_due_task_age_seconds") == {"push": 20, "pull": 30, "timer": 5}
    assert (found["processes"], found["database_up"]) == (1, 1)
    answer = local.get("/metrics")
    assert answer.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
    assert b"tenant" not in answer.body


def test_deliveries_are_counted_by_outcome(plain):
    app, before = plain.new_app(), scrape(plain)
    set_secret(app)
    send = mount(app, filter={"path": "body.type", "value": "new"}, dedup={"id_from": "body.id"})
    for _ in range(3):
        send({"type": "new", "id": 1})
    send({"type": "old"})
    send(b"{")
    send(b"x" * (2**20 + 1))
    mount(app, "guarded", auth=TOKEN)({})
    plain.deliver("/nowhere", {})
    assert counts(scrape(plain) - before, "deliveries_total") == {
        "accepted": 1,
        "deduplicated": 2,
        "ignored": 1,
        "rejected": 2,
        "forbidden": 1,
        "unmounted": 1,
    }


def test_runs_are_counted_once_they_are_committed(local, app):
    before = scrape(local)
    app.register({"a": None})
    app.start(idempotencyKey="once")
    app.post("/runs", {"workflow": "flow", "idempotencyKey": "once"}).expect(200)
    local.complete("a")
    app.start()
    local.fail("a")
    run = app.start()
    app.post(f"/runs/{run}/cancel", {"dryRun": True}).expect(200)
    app.post(f"/runs/{run}/cancel").expect(200)
    added = scrape(local) - before
    assert added["runs_started_total"] == 3
    assert counts(added, "runs_ended_total") == {"completed": 1, "failed": 1, "cancelled": 1}


def test_many_scrapes_read_the_database_once_and_an_outage_leaves_the_counters(plain, monkeypatch):
    measure, readings, seconds = workload.measure, [], [0]

    def watched(tx):
        readings.append(tx.now)
        if len(readings) == 2:
            raise Unavailable("away")
        return measure(tx)

    monkeypatch.setattr(workload, "measure", watched)
    plain.services.metrics.clock = lambda: seconds[0]
    for number, is_up in enumerate((True, False, True), 1):
        for found in (scrape(plain) for _ in range(5)):
            assert (found["database_up"], "tasks:queued" in found) == (is_up, is_up)
            assert "runs_started_total" in found
        assert len(readings) == number
        seconds[0] += metrics.FRESH_SECONDS


def shared(folder, name="things"):
    tally = Tally()
    counter = Counter(tally, name, "")
    tally.share_through(folder)
    return tally, counter


def test_a_successor_goes_on_in_the_file_of_the_process_that_it_replaces(tmp_path):
    folder = tmp_path / "instance" / "counters"
    tally, counter = shared(folder)
    for _ in range(5):
        successor = shared(folder)
        successor[1].add()
        del successor
    counter.add()
    assert tally.totals() == [6]
    assert len(list(folder.iterdir())) == 2
    assert not any(path.stat().st_mode & 0o077 for path in (folder.parent, *tmp_path.rglob("*")))
    assert shared(folder, "what another release counts")[0].totals() == [0]


def test_a_bucket_holds_all_that_took_up_to_its_bound():
    tally = Tally()
    histogram = Histogram(tally, "seconds", "", (0.5, 1))
    for seconds in (0.25, 0.5, 0.75, 8):
        histogram.observe(seconds)
    assert histogram.read(tally.totals()) == ([("0.5", 2), ("1.0", 3), ("+Inf", 4)], 9.5)
