"""No search reads through the completed runs, or through the delivery log.

The database itself counts the work of each plan: SQLite its instructions, Postgres its rows and
pages. The runs that are sought are the oldest, which a walk back in time would find last.
"""

from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest

from foliot.api.monitoring.app_health import _health
from foliot.common.clock import MINUTE
from foliot.store.models.tenants import App
from foliot.store.runs import old_runs, purging, runs
from foliot.store.runs.labels import digest_of
from foliot.store.search import run_counts
from foliot.store.search.run_search import RunFilter, search
from foliot.store.triggers import dedup, deliveries, delivery_search
from tests.support.local import Local
from tests.triggers.sending import log_ignored

COMPLETED = 30_000
FAILED = 1500
POSTGRES_WORK = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid) + pg_stat_get_xact_blocks_fetched(oid))
    FROM pg_class WHERE relnamespace = 'public'::regnamespace
"""


def fill(tx, app_id, status, first, count, start):
    """One run each millisecond, which takes five."""
    tx._db.execute_sql(f"""
        INSERT INTO run (uuid, app_id, workflow, version_id, status, key_digest, idempotency_digest,
                         created_at, ended_at, open_steps, last_event, state_version)
        WITH RECURSIVE numbers (n) AS (
            SELECT {first} UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {first + count}
        )
        SELECT 'run' || n, '{app_id}', 'flow', 1, '{status}', 'key' || n, 'event' || n,
               {start} + n, {start} + n + 5, 0, 0, 0
        FROM numbers
    """)


def fill_failures_and_log(tx):
    """An error for each failed run of `earlier`, and a delivery and a window for each of `shop`."""
    in_log = "FROM run WHERE app_id = 'shop' AND status = 'completed'"
    for statement in (
        """INSERT INTO step (run_id, item, name, status, open_dependencies, attempts, output_bytes,
                             error_class, error_message)
           SELECT id, -1, 'usual', status, 0, 1, 0, 'expired', '' FROM run
           WHERE app_id = 'earlier' AND status = 'failed'""",
        f"""INSERT INTO delivery_entry (id, app_id, workflow, at, outcome, run_uuid, event_id)
            SELECT 'f' || (1000000 + id), app_id, workflow, created_at, 'accepted', uuid, uuid
            {in_log}""",
        f"""INSERT INTO run_label (run_id, name, digest, app_id, created_at, value)
            SELECT id, 'plan', '{digest_of("plan", "free")}', app_id, created_at, 'free' FROM run
            UNION ALL SELECT id, 'order', uuid, app_id, created_at, '' FROM run""",
        f"""UPDATE run_label SET digest = '{digest_of("order", "7")}' WHERE digest = 'run12000'""",
        f"INSERT INTO dedup_window (digest, ends_at) SELECT uuid, created_at * 2 {in_log}",
    ):
        tx._db.execute_sql(statement)
    for app_id in ("shop", "quiet"):
        log_ignored(tx, app_id, "rare")


@pytest.fixture(scope="module")
def crowd(make_database):
    with make_database() as environ, closing(Local(environ)) as local:
        is_postgres = "FOLIOT_DATABASE_URL" in environ
        for app in (local.new_app("shop"), local.new_app("quiet")):
            app.register({"a": None, "b": {"depends_on": ["a"]}}, key="params.order")
            app.register({"a": {"dispatch": "pull"}}, "rare")
            app.start({"order": "o1"}, idempotencyKey="e1")
            local.fail("a")
            app.start()
            local.fail("a", retryable=True)
            app.start(workflow="rare")
        local.new_app("earlier").register({"a": None})
        start = local.now + 1

        def populate(tx):
            fill(tx, "earlier", "failed", 0, FAILED, start)
            fill(tx, "earlier", "completed", FAILED, COMPLETED // 3, start)
            fill(tx, "shop", "completed", FAILED + COMPLETED // 3, COMPLETED, start)
            tx._db.execute_sql("""
                INSERT INTO step (run_id, item, name, status, open_dependencies, attempts,
                                  output_bytes)
                SELECT id, -1, 'a', status, 0, 1, 0 FROM run WHERE status = 'completed'
            """)
            fill_failures_and_log(tx)
            if is_postgres:  # Nothing gathers statistics in SQLite.
                tx._db.execute_sql("ANALYZE")

        local.store.write(populate)
        local.now += 10 * MINUTE
        end = start + FAILED + COMPLETED // 3 + COMPLETED

        def measure(tx, query):
            if is_postgres:
                before = tx._db.execute_sql(POSTGRES_WORK).fetchone()[0]
                return query(tx), tx._db.execute_sql(POSTGRES_WORK).fetchone()[0] - before
            ticks = []
            # A row that is passed over takes about five instructions.
            tx._db.connection().set_progress_handler(lambda: ticks.append(1), 5)
            found = query(tx)
            tx._db.connection().set_progress_handler(None, 0)
            return found, len(ticks)

        def cheaply(query, at_most=COMPLETED // 5):
            # Often enough for Postgres to prepare the statement, and then settle on one plan.
            for _ in range(12):
                found, work = local.store.read(lambda tx: measure(tx, query))
                assert work < at_most
            return found

        def writing(operation):
            found, work = local.store.write(lambda tx: measure(tx, operation))
            assert work < COMPLETED // 5
            return found

        yield SimpleNamespace(cheaply=cheaply, writing=writing, start=start, end=end)


def searching(apps, before=None, **filters):
    return lambda tx: search(tx, apps, RunFilter(**filters), before=before, limit=51)


REACH = {
    "one app": "shop",
    "a person's apps": App.select(App.id).where(App.id != "earlier"),
    "every app": None,
}


def test_the_measure_notices_a_scan(crowd):
    with pytest.raises(AssertionError):
        crowd.cheaply(searching("shop", status=("completed",), error_contains="timeout"))


@pytest.mark.parametrize("reach", REACH)
def test_filters(crowd, reach):
    for filters in [
        {},
        {"status": ("completed",)},
        {"status": ("failed",)},
        {"status": ("running", "failed", "cancelled")},
        {"status": ("failed",), "workflow": "flow"},
        {"workflow": "flow"},
        {"workflow": "rare"},
        {"key": "o1"},
        {"key": "o1", "workflow": "flow", "status": ("completed", "failed")},
        {"idempotency_key": "e1"},
        {"idempotency_key": "e1", "workflow": "flow"},
        {"failure": "a:handler_error", "workflow": "flow"},
        {"stuck": True},
        {"stuck": False},
        {"waiting_for": "worker"},
        {"waiting_for": "dependencies", "step": "b"},
    ]:
        assert crowd.cheaply(searching(REACH[reach], **filters)), filters


@pytest.mark.parametrize("reach", REACH)
def test_time_ranges_and_deep_pages(crowd, reach):
    start, middle, end = crowd.start, crowd.end - COMPLETED // 2, crowd.end
    for filters in [
        {"created_before": start},
        {"created_after": end - 10},
        {"created_after": middle, "created_before": middle + 10},
        {"created_after": start, "before": (middle, 0), "created_before": end},
        {"ended_before": start},
        {"ended_before": middle},
        {"ended_after": start},
        {"ended_after": end - 10},
        {"ended_after": end - 10, "status": ("completed",), "workflow": "flow"},
        {"ended_after": middle, "ended_before": middle + 10},
        {"ended_after": start - 2, "ended_before": start},
    ]:
        assert crowd.cheaply(searching(REACH[reach], **filters)), filters


def test_an_app_pays_nothing_for_newer_runs_of_another(crowd):
    assert len(crowd.cheaply(searching("quiet"))) == 3
    assert crowd.cheaply(searching("quiet", ended_after=crowd.start)) == []
    for filters in ({}, {"status": ("failed",)}, {"workflow": "flow"}):
        assert len(crowd.cheaply(searching("earlier", **filters))) == 51


def test_errors_health_and_retention(crowd):
    assert crowd.cheaply(searching("shop", step="a", error_contains="broken"))
    assert crowd.cheaply(searching("shop", error_class="handler_error"))
    assert crowd.cheaply(lambda tx: _health(tx, "shop"))["failures"][0]["count"] == 2
    for cutoff, count in ((crowd.start, 0), (crowd.end, 200)):
        old = crowd.cheaply(lambda tx, at=cutoff: old_runs.ended_before(tx, "completed", at, 200))
        assert len(old) == count


@pytest.mark.parametrize("apps", ["earlier", None])
def test_a_rare_error_is_found_without_reading_the_other_failed_runs(crowd, apps):
    for filters in ({"error_class": "handler_error"}, {"step": "a"}):
        found = crowd.cheaply(searching(apps, **filters), at_most=FAILED)
        assert len(found) == (0 if apps else 6 if "step" in filters else 4)
    assert len(crowd.cheaply(searching(apps, error_class="expired"))) == 51
    assert len(crowd.cheaply(searching(apps, step="usual"))) == 51


@pytest.mark.parametrize("apps", [["shop", "quiet"], None])
def test_counts_read_only_the_runs_that_they_count(crowd, apps, monkeypatch):
    def total(start):
        counts = crowd.cheaply(lambda tx: run_counts.count(tx, apps, start, MINUTE))
        return counts.by_interval.total()

    assert total(crowd.end - 200) == 200
    monkeypatch.setattr(run_counts, "MOST_COUNTED", 300)
    assert total(crowd.start) == 300


def test_deliveries(crowd):
    for app_id, filters, count in [
        ("shop", {}, 51),
        ("shop", {"before": "f1020000"}, 51),
        ("shop", {"workflow": "flow"}, 51),
        ("shop", {"outcome": "accepted"}, 51),
        ("shop", {"workflow": "rare"}, 1),
        ("shop", {"outcome": "ignored"}, 1),
        ("shop", {"workflow": "flow", "outcome": "rejected"}, 0),
        ("shop", {"run_uuid": "run12000"}, 1),
        ("shop", {"event_id": "run12000"}, 1),
        ("shop", {"replay_of": "f1020000"}, 0),
        (None, {}, 51),
        (None, {"outcome": "ignored"}, 2),
        (None, {"event_id": "run12000"}, 1),
        ("quiet", {}, 1),
        ("quiet", {"run_uuid": "run12000"}, 0),
    ]:
        assert len(crowd.cheaply(partial(_deliveries, app_id=app_id, **filters))) == count, filters


def test_whether_an_event_took_effect(crowd):
    def took_effect(tx):
        [(entry, _)] = _deliveries(tx, "shop", outcome="ignored")
        return delivery_search.event_took_effect(tx, entry)

    assert crowd.cheaply(took_effect) is False


@pytest.mark.parametrize("apps", REACH.values(), ids=REACH)
def test_labels(crowd, apps):
    common, rare = ("plan", "free"), ("order", "7")

    def found(*label, **filters):
        return crowd.cheaply(searching(apps, label=label, **filters))

    assert [run.uuid for run in found(common, rare)] == ["run12000"]
    assert found(common, ("order", "8")) == []
    assert found(common) == crowd.cheaply(searching(apps))
    assert found(common, status=("running",)) == crowd.cheaply(searching(apps, status=("running",)))


def test_retention_reads_only_what_it_deletes(crowd):
    assert crowd.writing(lambda tx: dedup.delete_ended(tx, 1000)) == 0
    assert crowd.writing(lambda tx: deliveries.delete_older_than(tx, crowd.start, 500)) == 2

    def delete_a_run(tx):
        run_id = runs.find_id(tx, "shop", "run13000")
        with tx.savepoint(keep=False):
            purging.hide(tx, run_id)
            assert purging.hidden(tx, 10) == [(run_id, "run13000")]
            purging.delete_hidden(tx, run_id)
            return runs.get(tx, run_id)

    assert crowd.writing(delete_a_run) is None


def _deliveries(tx, app_id, before=None, **filters):
    wanted = delivery_search.DeliveryFilter(**filters)
    return list(delivery_search.page(tx, app_id and [app_id], wanted, before=before, limit=51))
