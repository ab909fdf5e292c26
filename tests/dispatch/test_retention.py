from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from foliot.common.clock import DAY
from foliot.dispatch.duties import retention
from foliot.dispatch.duties.retention import IDLE_SECONDS, Retention
from foliot.engine.control import Control
from foliot.engine.repairs.intervention import Intervention
from foliot.store.db import transaction
from foliot.store.models import all_tables
from foliot.store.runs import old_runs
from foliot.store.triggers import dedup
from tests.api.bulk.jobs import Jobs
from tests.support.local import Local
from tests.triggers.sending import log_ignored


def duty(local, **settings):
    return Retention(local.store, local.engine, replace(local.services.settings, **settings))


def sweep(local, **settings):
    while duty(local, **settings).tick() == 0:
        pass


def row_counts(local):
    return local.store.read(
        lambda tx: {table.__name__: len(tx.select(table.select())) for table in all_tables()}
    )


def completed_runs(local, app, count):
    app.register({"a": None})
    run_ids = [app.start() for _ in range(count)]
    local.complete(*local.pushes(), output="done")
    return run_ids


def kept(app):
    return {run["id"] for run in app.items("/runs")}


def add_delivery_and_window(local, name):
    def add(tx):
        log_ignored(tx, "shop", "flow")
        dedup.open_window(tx, name, DAY)

    local.store.write(add)


def test_completed_and_cancelled_runs_go_thirty_days_after_their_end(local, app):
    app.register({"a": None})
    late, running, cancelled = app.start(), app.start(), app.start()
    app.post(f"/runs/{cancelled}/cancel").expect(200)
    completed = app.start(idempotencyKey="once")
    local.complete("a")
    failed = app.start()
    local.fail("a")
    local.now += 1
    app.post(f"/runs/{late}/cancel").expect(200)

    local.now += 30 * DAY - 1
    sweep(local)
    assert kept(app) == {late, running, cancelled, completed, failed}
    local.now += 1
    sweep(local)
    assert kept(app) == {late, running, failed}
    assert app.start(idempotencyKey="once") != completed


def test_nothing_is_left_behind_and_zero_keeps_everything(local, app, monkeypatch):
    monkeypatch.setattr(retention, "_SMALL_ROWS", 2)
    app.register({"a": None})
    empty = row_counts(local)
    Jobs(local, app).do("edit_state", runIds=completed_runs(local, app, 5), args={"patch": {}})
    add_delivery_and_window(local, "event")
    full = row_counts(local)
    local.now += 400 * DAY
    sweep(local, retention_days=0, delivery_retention_days=0)
    assert row_counts(local) == full | {"DedupWindow": 0}
    sweep(local)
    assert row_counts(local) == empty


def test_deliveries_windows_and_jobs_each_have_their_own_time(local, app):
    jobs = Jobs(local, app)
    ended, running = jobs.do("cancel", runIds=["a"]), jobs.make("cancel", runIds=["a"])
    add_delivery_and_window(local, "old")
    local.now += 7 * DAY + 1
    add_delivery_and_window(local, "new")
    sweep(local)
    counts = row_counts(local)
    assert (counts["DeliveryEntry"], counts["DedupWindow"]) == (1, 1)
    assert len(jobs.results(ended)) == 1
    local.now += 23 * DAY
    sweep(local)
    assert [job["id"] for job in app.items("/bulk-jobs")] == [running]


def test_it_hurries_through_small_batches_and_then_rests(local, app, monkeypatch):
    monkeypatch.setattr(retention, "_RUNS", 2)
    completed_runs(local, app, 5)
    local.now += 31 * DAY
    steps = [(duty(local).tick(), len(kept(app))) for _ in range(4)]
    assert steps == [(0, 3), (0, 1), (1, 0), (IDLE_SECONDS, 0)]


def test_a_run_that_changes_between_finding_and_locking_is_spared(local, app, monkeypatch):
    reopened, ended_again, purged, untouched = completed_runs(local, app, 4)
    local.now += 31 * DAY
    ended_before = old_runs.ended_before

    def as_another_node_would(tx, status, *bounds):
        found = ended_before(tx, status, *bounds)
        if status == "completed":
            control = Control(local.engine, tx, Intervention("ops"))
            control.rewind(local.engine.lock(tx, app.id, reopened), "a")
            control.rewind(local.engine.lock(tx, app.id, ended_again), "a")
            control.skip(local.engine.lock(tx, app.id, ended_again), "a")
            control.purge(local.engine.lock(tx, app.id, purged))
        return found

    monkeypatch.setattr(old_runs, "ended_before", as_another_node_would)
    duty(local).tick()
    assert kept(app) == {reopened, ended_again}
    assert app.get(f"/runs/{untouched}").status == 404


def completed_families(local, app, count):
    """The ids of each root and its one child."""
    app.register({"a": None}, "child")
    app.register({"call": {"workflow": {"id": "child"}}})
    roots = [app.start() for _ in range(count)]
    local.complete(*local.pushes())
    local.advance()
    return [(root, app.run(root)["steps"]["call"]["childRunId"]) for root in roots]


def test_a_family_is_spared_if_a_child_is_reopened_before_the_lock(local, app, monkeypatch):
    (root, child), _ = completed_families(local, app, 2)
    local.now += 31 * DAY
    ended_before = old_runs.ended_before

    def as_another_node_would(tx, status, *bounds):
        found = ended_before(tx, status, *bounds)
        if status == "completed":
            control = Control(local.engine, tx, Intervention("ops"))
            control.rewind(local.engine.lock(tx, app.id, child), "a")
        return found

    monkeypatch.setattr(old_runs, "ended_before", as_another_node_would)
    duty(local).tick()
    assert kept(app) == {root, child}


def test_a_large_family_is_gone_at_once_and_deleted_over_many_turns(local, app, monkeypatch):
    app.register({"each": {"for_each": "params.list"}}, "child")
    app.register({"call": {"workflow": {"id": "child", "params_map": {"list": "params.list"}}}})
    empty = row_counts(local)
    root = app.start({"list": list(range(20))}, idempotencyKey="once")
    while pushes := local.pushes():
        local.complete(*pushes, output="done")
    child = app.run(root)["steps"]["call"]["childRunId"]
    app.delete(f"/runs/{root}").expect(204)
    assert [app.get(f"/runs/{run_id}").status for run_id in (root, child)] == [404, 404]
    assert local.get("/runs").json["items"] == []
    assert sum(each["completed"] for each in local.get("/runs/counts").json["intervals"]) == 0

    monkeypatch.setattr(transaction, "TURN_MS", 0)
    rows_left = [sum(row_counts(local).values())]
    while duty(local).tick() == 0:
        rows_left.append(sum(row_counts(local).values()))
    assert all(0 < before - after <= 40 for before, after in pairwise(rows_left))
    assert row_counts(local) == empty
    assert app.start({"list": []}, idempotencyKey="once") != root


def test_what_is_purged_is_soon_in_none_of_sqlites_files(sqlite):
    secret = "a customer's address"

    def files_holding_it():
        files = Path(sqlite["FOLIOT_INSTANCE_DIR"]).glob("foliot.db*")
        return [file.name for file in files if secret.encode() in file.read_bytes()]

    with closing(Local(sqlite)) as local:
        app, retention_duty = local.new_app(), duty(local)
        retention_duty.tick()
        app.register({"a": None})
        run_id = app.start({"short": secret, "long": secret * 2000})
        local.complete("a", output=secret, state={"kept": secret})
        assert files_holding_it()
        app.delete(f"/runs/{run_id}").expect(204)
        for _ in range(2):
            local.now += round(retention_duty.tick() * 1000) + IDLE_SECONDS * 1000
        assert files_holding_it() == []


def test_a_server_does_it_unasked(local, app, serve):
    local.now -= 3 * DAY
    completed_runs(local, app, 1)
    served = serve(env={"FOLIOT_RETENTION_DAYS": "2"}).app(app.id)
    assert any(not kept(served) for _ in range(2000))
