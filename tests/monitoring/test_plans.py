"""Neither a scrape nor a look for groups reads through old rows or sleeping runs."""

import pytest

from foliot.common.clock import MINUTE
from foliot.store.monitoring import alert_groups, workload
from tests.api.test_run_plans import POSTGRES_WORK, fill

ROWS = 3000


def work_of(tx, query, is_postgres):
    """As the database counts it: about one for each row that is read."""
    if is_postgres:
        before = tx._db.execute_sql(POSTGRES_WORK).fetchone()[0]
        query(tx)
        return tx._db.execute_sql(POSTGRES_WORK).fetchone()[0] - before
    ticks = []
    tx._db.connection().set_progress_handler(lambda: ticks.append(1), 5)
    query(tx)
    tx._db.connection().set_progress_handler(None, 0)
    return len(ticks)


@pytest.fixture
def crowded(local, app, database):
    app.register({"a": None})
    app.register({"a": {"dispatch": "pull"}}, "unclaimed")
    app.start(workflow="unclaimed")
    app.start()
    local.fail("a")

    def populate(tx):
        fill(tx, "shop", "failed", 0, ROWS, 0)
        tx._db.execute_sql(f"""
            INSERT INTO task (run_id, item, name, task_id, app_id, workflow, phase, line, limit_id,
                              due_at, paused, failures, faults)
            SELECT id, -1, 'nap', uuid, app_id, workflow, 'waiting', app_id, app_id,
                   {2 * tx.now}, false, 0, 0
            FROM run
        """)
        tx._db.execute_sql("""
            INSERT INTO delivery_entry (id, app_id, workflow, at, outcome)
            SELECT '00000000-' || id, app_id, workflow, 0, 'rejected' FROM run
        """)
        if "FOLIOT_DATABASE_URL" in database:
            tx._db.execute_sql("ANALYZE run, task, delivery_entry")

    local.store.write(populate)
    local.now += 6 * MINUTE
    return local


def test_the_work_does_not_grow_with_the_database(crowded, database):
    lately = crowded.now - 10 * MINUTE, crowded.now

    def most_work(query):
        # Often enough for Postgres to settle on one plan for a prepared statement.
        return max(
            crowded.store.read(lambda tx: work_of(tx, query, "FOLIOT_DATABASE_URL" in database))
            for _ in range(8)
        )

    assert most_work(workload.measure) < ROWS // 5
    assert most_work(alert_groups.stuck_runs) < ROWS // 5
    for search in (alert_groups.failed_runs, alert_groups.refused_deliveries):
        assert most_work(lambda tx, search=search: search(tx, 0, crowded.now)) > ROWS
        assert most_work(lambda tx, search=search: search(tx, *lately)) < ROWS // 5
