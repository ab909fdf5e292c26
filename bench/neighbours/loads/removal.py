"""Ending and deleting a great deal at once."""

from bench.neighbours.loads.large_values import megabyte_steps
from bench.neighbours.runs import completed, expect_none, fan_out, numbers, start_many
from bench.neighbours.stage import running
from foliot.common.clock import DAY
from foliot.store.runs.purging import NO_APP
from tests.support.databases import connect, execute

_AGE = 31 * DAY
_RUNS_AT_ONCE = 5


def retention(stage, count):
    """COUNT runs, with 5 MB of outputs each, pass the retention age together."""
    app, old_ids = stage.new_app(), []
    app.register(megabyte_steps(5))
    young_id = app.start()
    while len(old_ids) < count:
        old_ids += start_many(app, min(_RUNS_AT_ONCE, count - len(old_ids)))
        stage.wait_until_idle(app)
    expect_none(app, "failed")
    app.register({"nap": {"sleep": {"seconds": 0}}}, workflow="cue")
    cue_id = app.start(workflow="cue")
    execute(
        stage.environ,
        f"""UPDATE run SET created_at = created_at - {_AGE}, ended_at = ended_at - {_AGE}
            WHERE app_id = '{app.id}' AND uuid NOT IN ('{young_id}', '{cue_id}')""",
    )
    with stage.measured():
        app.delete(f"/runs/{cue_id}").expect(204)  # A purge has retention look at once.
        _wait_until_stored(stage, app, 1)
    for run_id in old_ids:
        app.get(f"/runs/{run_id}").expect(404)
    completed(app, young_id)


def purge_outputs(stage, count):
    """A run with COUNT outputs of 1 MB is purged."""
    app = stage.new_app()
    app.register(megabyte_steps(count))
    run_id = app.start()
    stage.wait_until_idle(app)
    expect_none(app, "failed")
    with stage.measured():
        _purge(stage, app, run_id)


def cancel_family(stage, count):
    """A run with COUNT waiting children is cancelled, and then purged."""
    app = stage.new_app()
    app.register({"wait": {"wait": {"signal": "never"}}}, workflow="child")
    app.register({"each": fan_out(workflow={"id": "child"}, max_parallel=count)})
    run_id = app.start(numbers(count))
    stage.wait_for(lambda: running(app) == count + 1)
    with stage.measured():
        app.post(f"/runs/{run_id}/cancel", {"reason": "benchmark"}).expect(200)
        stage.wait_until_idle(app)
        expect_none(app, "completed,failed")
        _purge(stage, app, run_id)


def _purge(stage, app, run_id):
    app.delete(f"/runs/{run_id}").expect(204)
    app.get(f"/runs/{run_id}").expect(404)
    _wait_until_stored(stage, app, 0)


def _wait_until_stored(stage, app, most_runs):
    """Asks the database, since listing these runs would be a load of its own."""
    query = f"SELECT count(*) FROM run WHERE app_id IN ('{app.id}', '{NO_APP}')"
    with connect(stage.environ) as db:
        stage.wait_for(lambda: db.execute(query).fetchall()[0][0] <= most_runs)
